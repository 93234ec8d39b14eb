use crate::*;

fn table(count: usize) -> String {
    let row = |at| match at {
        300 => "300,\"two\nlines, \"\"quoted\"\"\",007.50,refunded".to_owned(),
        500 => "500,a,\"$9,000.00\",paid".to_owned(),
        600 => "600,a,-3,paid".to_owned(),
        700 => "700,a,,paid".to_owned(),
        _ => format!("{at},{},{}.10,paid", word(at), 10 + at % 50),
    };
    "id,name,amount,status\n".to_owned() + &lines(count, row)
}

/// The rows shown and those that the marks count.
fn rows(output: &str) -> usize {
    let count = |line: &str| match line.strip_prefix('[') {
        Some(mark) => mark.split(' ').next().unwrap().parse().unwrap(),
        None => usize::from(line.starts_with(|it: char| it.is_ascii_digit())),
    };
    output.lines().map(count).sum()
}

#[test]
fn the_header_the_ends_and_the_odd_rows_stay_as_written() {
    for count in [1000, 60_000] {
        let output = shrunk(Kind::Csv, 300, &table(count));
        assert!(
            output.starts_with("id,name,amount,status\n0,k,10.10,paid\n")
                && output.ends_with(",59.10,paid\n")
        );
        assert_has(
            &output,
            &[
                "\n300,\"two\nlines, \"\"quoted\"\"\",007.50,refunded\n",
                "\n500,",
                "\n600,",
                "\n700,",
            ],
        );
        assert_has(&output, &[&format!(" of {count} rows cut]")]);
        assert_eq!(rows(&output), count);
    }
}

#[test]
fn titles_empty_rows_and_line_endings_change_no_count() {
    for title in ["Sales for May\r\n\r\n", "Sales for May;;\r\n;;\r\n"] {
        let body = lines(500, |at| {
            format!(
                "{at};{};a\r\n;;\r",
                if at == 222 { "1.000,5".to_owned() } else { format!("{},5", at % 9) }
            )
        });
        let output = shrunk(Kind::Csv, 150, &format!("{title}id;price;b\r\n{}", body.trim_end()));
        assert_has(
            &output,
            &["Sales for May", "\nid;price;b\n0;0,5;a\n", " of 500 rows cut]", "\n222;1.000,5;a\n"],
        );
    }
}

#[test]
fn a_last_row_needs_no_line_ending() {
    assert!(
        shrunk(Kind::Csv, 100, lines(500, |at| format!("{at}\té")).trim_end())
            .ends_with("\n499\té\n")
    );
}

#[test]
fn a_row_too_long_to_hold_is_counted() {
    let output = shrunk(
        Kind::Csv,
        100,
        &format!("{}20,{},1,paid\n21,a,1,paid\n", table(20), "é".repeat(3 << 20)),
    );
    assert_eq!(rows(&output), 22);
}

#[test]
fn a_question_steers() {
    assert_has(&asked(Kind::Csv, 200, "who is omn", &table(1000)), &["\n423,omn,"]);
}

#[test]
fn an_open_quote_is_named() {
    let input = table(3) + "3,\"oops,1,paid\n" + &lines(200, |at| format!("{at},a,1,paid"));
    assert_eq!(
        refusal(Kind::Csv, 100, &input),
        "read as text, not as csv: a quote in line 5 is never closed"
    );
}

#[test]
fn a_quote_between_tabs_is_a_character() {
    for odd in [7, 400] {
        let row =
            |at| format!("{at}\t{}\t1", if at == odd || at == 700 { "\"5 inch" } else { "pipe" });
        let output = shrunk(Kind::Csv, 150, &format!("id\tname\tn\n{}", lines(900, row)));
        assert_eq!(rows(&output), 900, "{output}");
    }
    // A spreadsheet quotes a cell of several lines.
    let saved = lines(900, |at| format!("{at}\t{}\t1", if at % 9 == 3 { "\"a\nb\"" } else { "c" }));
    assert_eq!(rows(&shrunk(Kind::Csv, 150, &format!("id\tname\tn\n{saved}"))), 900);
}

#[test]
fn long_rows_are_cut_within_and_keep_their_other_fields() {
    let row = |at| format!("{at},\"{}\",state{at}", "a \"\"b\"\", é ".repeat(3000));
    let output = shrunk(Kind::Csv, 2000, &format!("id,body,state\n{}", lines(2, row)));
    assert_has(
        &output,
        &["id,body,state\n0,\"a ", " bytes cut]\",state0\n1,\"a ", " bytes cut]\",state1\n"],
    );
    assert!(tokens(&output) > 1800);
    let wide = lines(9, |at| (0..3000).map(|column| format!("{at}x{column},")).collect());
    assert_has(&shrunk(Kind::Csv, 500, &wide), &["0x0,0x1,", " fields cut]\n1x0,1x1,"]);
}

#[test]
fn each_sheet_of_a_workbook_is_sampled() {
    let book = format!(
        "[sheet 1: A]\n{}[sheet 2: B]\nk,v\n1,2\n[sheet 3: C]\n{}",
        table(1000),
        table(800)
    );
    let (output, report) =
        run(Options { budget: Some(600), ..Options::default() }, book.as_bytes());
    assert_has(
        &output,
        &[" of 1000 rows cut]", "[sheet 2: B]\nk,v\n1,2\n[sheet 3: C]\nid,", " of 800 rows cut]"],
    );
    assert_eq!((report.kind, output.matches("refunded").count()), (Kind::Csv, 2));
}
