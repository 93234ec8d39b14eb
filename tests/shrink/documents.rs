//! Documents, databases, compressed files and archives, through each tool that reads them.

use super::{assert_has, lines, token};
use crate::common::{Sandbox, noise};

/// A PDF whose pages are drawn by these operators.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|at| format!("{} 0 R ", 5 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        format!(
            "<</Subtype/Image/Width 1000/Height 1000/ColorSpace/DeviceGray/BitsPerComponent 1/Length 125000>>\nstream\n{}\nendstream",
            "U".repeat(125_000)
        ),
    ];
    for page in pages {
        let image = if page.contains("/I Do") { "/XObject<</I 4 0 R>>" } else { "" };
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>{image}>>/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>\nstream\n{page}\nendstream", page.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (at, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", at + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n{table}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into()
}

const SCAN: &str = "q 612 0 0 792 0 0 cm /I Do Q ";

fn page(text: &str) -> String {
    let shown: String = text.lines().map(|line| format!("({line}) Tj 0 -30 Td ")).collect();
    format!("BT /F 12 Tf 72 700 Td {shown}ET")
}

fn terms(number: usize) -> String {
    page(&lines(12, |at| format!("Clause {number}.{at} says that the goods are sent in boxes.")))
}

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01";

fn commit(sandbox: &Sandbox) {
    sandbox.sh("cd r && git init -q && git add -f . && git -c user.name=a -c user.email=a@example.com commit -qm a").ok();
}

#[test]
fn a_pdf_has_its_pages_marked_and_loses_none_that_has_text() {
    let sandbox = Sandbox::new();
    let (letter, unseen) = (SCAN.to_owned() + &page("On a letterhead."), page("Read by OCR."));
    let searchable = SCAN.to_owned() + &unseen.replace("BT", "BT 3 Tr");
    sandbox.write("a.bin", pdf(&[&page("The rent is 900."), SCAN, &letter, &searchable]));
    let text = sandbox.sh("ctx-shrink a.bin").ok();
    assert_has(
        &text,
        &[
            "# [page 1]\n",
            "The rent is 900.",
            "# [page 2: no text",
            "On a letterhead.",
            "Read by OCR.",
        ],
    );
    assert_eq!(sandbox.sh("cat a.bin | ctx-shrink").ok(), text);
    assert_has(&sandbox.sh("cat a.bin | ctx-pack").ok(), &[&format!("[CONVERTED]\n{text}")]);
}

#[test]
fn no_number_is_taken_for_that_of_its_page() {
    let sandbox = Sandbox::new();
    let at = |x, y, size, text| format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET ");
    let top = at(72, 770, 12, "Take 10") + &at(115, 775, 7, "4") + &at(72, 740, 12, "Total");
    sandbox.write(
        "a.pdf",
        pdf(&[&(top + &at(500, 740, 12, "900") + &terms(7) + &at(300, 30, 12, "1"))]),
    );
    let text = sandbox.sh("ctx-shrink a.pdf").ok();
    assert_has(&text, &["Take 10^4", "900"]);
    assert!(text.ends_with("boxes.\n"), "{text}");
}

#[test]
fn a_page_that_only_looks_garbled_is_kept() {
    let contents = lines(20, |at| format!("Chapter {at} {} {at}", ". ".repeat(60)));
    let text = Sandbox::new().pipe(pdf(&[&page(&contents)]), &["ctx-shrink"]).ok();
    assert_has(&text, &["Chapter 19"]);
}

#[test]
fn a_question_finds_its_document_and_its_page() {
    let sandbox = Sandbox::new();
    let mut pages: Vec<String> = (0..20).map(terms).collect();
    let save = |name, pages: &[String]| {
        sandbox.write(name, pdf(&Vec::from_iter(pages.iter().map(|it| &**it))))
    };
    save("d/a.pdf", &pages);
    pages[11] = pages[11].replace("11.8 says that the goods", "11.8 renews itself, and the goods");
    save("d/b.pdf", &pages);
    assert_has(
        sandbox.sh("ctx-rank d --query 'what renews?'").text().lines().next().unwrap(),
        &["b.pdf"],
    );
    for command in ["ctx-shrink d/b.pdf --budget 200", "ctx-pack d --budget 700"] {
        let text = sandbox.sh(&format!("{command} --query 'what renews?'")).text();
        let before = text.split_once("renews itself").expect(&text).0;
        assert!(before.rsplit_once("[page ").expect(&text).1.starts_with("12]"), "{text}");
    }
}

#[test]
fn a_converted_text_is_checked_for_secrets_and_never_replaces_its_file() {
    let (sandbox, token) = (Sandbox::new(), token(3));
    let (start, end) = token.split_at(9);
    let file =
        format!(r"{{\rtf1\ansi Use {start}{{\lang1033 {end}}} for 10{{\super 4}} calls.\par}}");
    sandbox.write("a.rtf", &file);
    for tool in ["ctx-shrink", "ctx-pack"] {
        let text = sandbox.run(&[tool, "a.rtf"]).says(0, &["redacted"]);
        assert_has(&text, &["Use [REDACTED: GitHub token] for 10^4 calls."]);
    }
    sandbox.sh("ctx-pack --no-secret-check a.rtf | ctx-unpack --write");
    assert_eq!(sandbox.read("a.rtf"), file.as_bytes());
}

#[test]
fn what_cannot_be_read_is_refused_alone_and_skipped_among_others() {
    let sandbox = Sandbox::new();
    sandbox.write("d/good.txt", "still here\n");
    for (name, bytes, words) in [
        ("scan.pdf", pdf(&[SCAN]), "scanned"),
        ("torn.pdf", b"%PDF-1.4\n1 0 obj\n<</Type".to_vec(), "damaged"),
        ("torn.docx", [&b"PK\x03\x04"[..], &[0; 26], b"[Content_Types].xml"].concat(), "damaged"),
        ("torn.gz", [&b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..], &noise(1, 99)].concat(), "damaged"),
        ("logo.png", PNG.to_vec(), "an image (png)"),
        ("rows.parquet", b"PAR1\x15\0\x15\0PAR1".to_vec(), "Parquet"),
        ("noise", noise(2, 5000), "binary"),
    ] {
        let path = format!("d/{name}");
        sandbox.write(&path, bytes);
        sandbox.run(&["ctx-shrink", &path]).fails(2, &[name, words]);
        sandbox.run(&["ctx-pack", &path]).fails(2, &[name, words]);
        assert_has(
            &sandbox.run(&["ctx-pack", &path, "d/good.txt"]).says(0, &[name]),
            &["still here"],
        );
    }
    assert_has(&sandbox.sh("ctx-pack d").text(), &["still here", "scanned", "damaged", "binary"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a limit on address space")]
fn a_converter_that_runs_long_or_fills_the_memory_costs_one_file() {
    let sandbox = Sandbox::new();
    sandbox.write("d/good.txt", "still here\n");
    sandbox.write("d/slow.pdf", pdf(&vec![&*page(&"a b\n".repeat(20)); 20_000]));
    sandbox.write("d/wide.rtf", format!(r"{{\rtf1 {}}}", r"a\par ".repeat(10_000_000)));
    let run = sandbox.sh("ulimit -t 1; ctx-pack d/slow.pdf d/good.txt");
    assert_has(&run.says(0, &["slow.pdf", "limit on time"]), &["still here"]);
    let run = sandbox.sh("ulimit -v 400000; ctx-pack d/wide.rtf d/good.txt");
    assert_has(&run.says(0, &["wide.rtf", "limit on memory"]), &["still here"]);
}

#[test]
fn a_database_is_described_and_only_read() {
    let sandbox = Sandbox::new();
    sandbox.write("d/note.txt", "a\n");
    let database = rusqlite::Connection::open(sandbox.path("d/shop?.db")).unwrap();
    let rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)";
    let schema = r#"CREATE TABLE "or""ders"(id INTEGER PRIMARY KEY, code TEXT, logo BLOB)"#;
    let fill = format!(
        r#"INSERT INTO "or""ders" {rows} SELECT i, '007', iif(i = 2, x'0001', NULL) FROM n"#
    );
    database.execute_batch(&format!("PRAGMA journal_mode = WAL; {schema}; {fill}")).unwrap();
    // The rows are still in the write-ahead log.
    let text = sandbox.sh("ctx-shrink d/shop*.db").ok();
    assert_has(
        &text,
        &[
            schema,
            "900 rows]",
            r#"{"id":1,"code":"007","logo":null}"#,
            "[2 bytes cut]",
            "[890 of 900 rows cut]\n",
            r#"{"id":900,"#,
        ],
    );
    drop(database);
    let before = sandbox.sh("ls d; cat d/shop*").bytes();
    assert_eq!(sandbox.sh("ctx-shrink d/shop*").ok(), text);
    assert_eq!(sandbox.sh("cat d/shop* | ctx-shrink").ok(), text);
    assert_has(&sandbox.sh("ctx-pack d/shop*").ok(), &[&text]);
    assert!(sandbox.sh("ls d; cat d/shop*").bytes() == before);
    let found = sandbox.sh("ctx-pack d").ok();
    assert!(found.contains("an SQLite database") && !found.contains("CREATE"), "{found}");
}

#[test]
fn an_archive_is_a_directory_if_it_is_named() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("src/a.py", "x = 1\n"),
        ("src/b.txt", "bee\n"),
        (".ctxignore", "private/\n"),
        ("private/pay.csv", "unsent\n"),
        (".history", "unsent\n"),
        ("node_modules/m/i.js", "unsent\n"),
        ("key.py", &format!("key = '{}'\n", token(4))),
    ] {
        sandbox.write(format!("r/{name}"), text);
    }
    sandbox.write("r/terms.pdf", pdf(&[&page("The rent is 900.")]));
    commit(&sandbox);
    for ending in ["zip", "tar", "tar.gz"] {
        sandbox.sh(&format!("mkdir -p d && git -C r archive -o ../d/r.{ending} HEAD")).ok();
        let pack =
            sandbox.sh(&format!("ctx-pack d/r.{ending} --exclude '*.txt'")).says(0, &["redacted"]);
        assert_has(&pack, &[&format!("d/r.{ending}/src/a.py"), "x = 1\n", "The rent is 900."]);
        assert!(
            !pack.contains("unsent") && !pack.contains("bee") && !pack.contains("ghp_"),
            "{pack}"
        );
        sandbox.sh(&format!("ctx-shrink d/r.{ending}")).fails(2, &["archive", "ctx-pack"]);
        sandbox.sh(&format!("head -c 600 d/r.{ending} | ctx-pack")).fails(2, &["damaged"]);
    }
    let found = sandbox.sh("ctx-pack d").text();
    assert!(found.matches(" archive").count() == 3 && !found.contains("x = 1"), "{found}");
}

#[test]
fn a_git_url_is_a_directory_that_is_gone_afterwards() {
    let sandbox = Sandbox::new();
    sandbox.write("r/a.py", "first = 1\n");
    sandbox.write("own.txt", "unsent\n");
    std::os::unix::fs::symlink(sandbox.path("own.txt"), sandbox.path("r/link")).unwrap();
    commit(&sandbox);
    let first = sandbox.sh("git -C r tag v1; git -C r rev-parse HEAD").line();
    sandbox.write("r/a.py", "second = 2\n");
    commit(&sandbox);
    let pack = |rest: &str| {
        sandbox.sh(&format!("mkdir -p t; TMPDIR=$PWD/t ctx-pack --follow file://$PWD/r{rest}"))
    };
    let latest = pack("").ok();
    assert!(
        latest.contains("r/a.py") && latest.contains("second = 2") && !latest.contains("unsent"),
        "{latest}"
    );
    assert_has(&pack("#v1").ok(), &["first = 1"]);
    assert_has(&pack(&format!("/.git#{first}")).ok(), &["r/a.py", "first = 1"]);
    pack("#v9").fails(2, &["/r#v9", "git failed"]);
    assert_eq!(sandbox.sh("ls -A t").ok(), "");
}

#[test]
#[ignore = "needs gzip, zstd, xz, bzip2, zip and sqlite3"]
fn what_real_programs_pack_is_read() {
    let sandbox = Sandbox::new();
    let table = "id,state\n".to_owned() + &lines(900, |at| format!("{at},paid"));
    sandbox.write("a.csv", &table);
    let plain = sandbox.sh("ctx-shrink --budget 99 a.csv").ok();
    for (program, ending) in [("gzip", "gz"), ("zstd -q", "zst"), ("xz", "xz"), ("bzip2", "bz2")] {
        // Two streams, as when logs are appended.
        let pack = format!(
            "head -n 9 a.csv | {program} >a.csv.{ending}; tail -n +10 a.csv | {program} >>a.csv.{ending}"
        );
        assert_eq!(
            sandbox.sh(&format!("{pack}; ctx-shrink --budget 99 a.csv.{ending}")).ok(),
            plain
        );
        assert_has(
            &sandbox.sh(&format!("ctx-pack <a.csv.{ending}")).ok(),
            &["[CONVERTED]", &table],
        );
        sandbox.sh(&format!("head -c 300 a.csv.{ending} | ctx-shrink")).fails(2, &["damaged"]);
    }
    let bomb = sandbox.sh("yes | head -c 300000000 | zstd -q >b.zst; ctx-pack b.zst a.csv");
    assert_has(&bomb.says(0, &["b.zst", "256 MiB"]), &[&table]);
    assert_has(&sandbox.sh("zip -q -P word a.zip a.csv; ctx-pack a.zip").text(), &["encrypted"]);
    let database = sandbox.sh("sqlite3 a.db '.import --csv a.csv t'; gzip <a.db | ctx-shrink").ok();
    assert_has(&database, &["[table t: 900 rows]"]);
}

#[test]
#[ignore = "needs pdflatex and qpdf"]
fn what_pdftex_saves_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tex", r"\documentclass{article}\begin{document}\section{Office fees} The final dose is $10^4$ units a day.\newpage\thispagestyle{empty}\null\newpage It renews each year.\end{document}");
    let text =
        sandbox.sh("pdflatex -interaction=batchmode a.tex >/dev/null; ctx-shrink a.pdf").ok();
    assert_has(
        &text,
        &[
            "Office fees",
            "final dose is 10^4 units",
            "[page 2: no text",
            "# [page 3]\n",
            "It renews each year.",
        ],
    );
    sandbox
        .sh("qpdf --encrypt word word 256 -- a.pdf b.pdf; ctx-shrink b.pdf")
        .fails(2, &["encrypted"]);
    assert_eq!(sandbox.sh("qpdf --encrypt '' word 256 -- a.pdf - | ctx-shrink").ok(), text);
}

#[test]
#[ignore = "needs LibreOffice"]
fn what_libreoffice_saves_is_read() {
    let sandbox = Sandbox::new();
    let flat = |kind: &str, styles: &str, body: &str| {
        let spaces = ["office", "style", "text", "table", "drawing", "datastyle"]
            .map(|it| format!("xmlns:{it}='urn:oasis:names:tc:opendocument:xmlns:{it}:1.0'"))
            .join(" ");
        format!(
            "<?xml version='1.0'?><office:document {spaces} xmlns:of='urn:oasis:names:tc:opendocument:xmlns:of:1.2' office:version='1.2' office:mimetype='application/vnd.oasis.opendocument.{kind}'>\
             <office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        ).replace('\'', "\"")
    };
    let style = |name, position| {
        format!(
            "<style:style style:name='{name}' style:family='text'><style:text-properties style:text-position='{position} 58%'/></style:style>"
        )
    };
    let styles = style("up", "super") + &style("down", "sub");
    let dose = "<text:p>Zoë takes 10<text:span text:style-name='up'>4</text:span> drops of H<text:span text:style-name='down'>2</text:span>O.</text:p>";
    sandbox.write("a.fodt", flat("text", &styles, dose));
    let slide = format!(
        "<drawing:page><drawing:frame><drawing:text-box>{dose}</drawing:text-box></drawing:frame></drawing:page>"
    );
    sandbox.write("a.fodp", flat("presentation", &styles, &slide));
    let cell =
        |kind, value: &str| format!("<table:table-cell office:value-type='{kind}' {value}/>");
    let text = |text: &str| {
        format!(
            "<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let row = |cells: String| format!("<table:table-row>{cells}</table:table-row>");
    let order = |at| {
        row(text("007")
            + &cell("percentage", "office:value='0.12345'")
            + &cell("date", "table:style-name='day' office:date-value='2024-02-29'")
            + &cell("float", &format!("office:value='{at}'")))
    };
    let sheets = format!(
        "<table:table table:name='Orders'>{}{}</table:table><table:table table:name='Costs' table:style-name='off'>{}</table:table>",
        row(["code", "rate", "day", "id"].map(text).concat()),
        lines(500, order),
        row(text("a, b") + "<table:table-cell table:formula='of:=6*7'/>"),
    );
    let formats = "<datastyle:date-style style:name='date'><datastyle:day/></datastyle:date-style>\
        <style:style style:name='day' style:family='table-cell' style:data-style-name='date'/>\
        <style:style style:name='off' style:family='table'><style:table-properties table:display='false'/></style:style>";
    sandbox.write("a.fods", flat("spreadsheet", formats, &sheets));

    let read = |from: &str, to: &str| {
        let saved = sandbox.sh(&format!("soffice --headless --convert-to {to} a.{from}"));
        assert_eq!(saved.status, 0, "{}", saved.stderr);
        sandbox.sh(&format!("cat a.{to} | ctx-shrink --budget 400")).ok()
    };
    for (from, all) in [("fodt", "docx odt rtf epub"), ("fodp", "pptx odp")] {
        for to in all.split(' ') {
            assert_has(
                &format!("{to}: {}", read(from, to)),
                &["Zoë takes 10^4 drops of H<sub>2</sub>O."],
            );
        }
    }
    assert_has(&read("fodt", "pdf"), &["Zoë takes 10^4 drops"]);
    for to in ["xlsx", "ods", "xls"] {
        let parts = [
            "[sheet 1: Orders]\ncode,rate,day,id\n007,0.12345,2024-02-29,0\n",
            " of 500 rows cut]",
            "[sheet 2: Costs (hidden)]\n\"a, b\",42\n",
        ];
        assert_has(&format!("{to}: {}", read("fods", to)), &parts);
    }
    let pack = sandbox.sh("ctx-pack . --include '*.xlsx' --budget 500").text();
    assert_has(&pack, &[" of 500 rows cut]", "\"a, b\",42"]);
}

#[test]
fn the_diff_of_a_changed_document_is_not_of_its_converted_text() {
    let sandbox = Sandbox::new();
    sandbox.write("r/a.rtf", "{\\rtf1 old\\par}\n");
    commit(&sandbox);
    sandbox.write("r/a.rtf", "{\\rtf1 new\\par}\n");
    sandbox.write("r/b.pdf", pdf(&[&page("The rent is 900.")]));
    let pack = sandbox.sh("cd r && ctx-pack --changed HEAD").text();
    assert!(pack.contains("+{\\rtf1 new") && !pack.contains("+# [page"), "{pack}");
}
