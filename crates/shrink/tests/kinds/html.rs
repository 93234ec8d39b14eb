use crate::*;

fn markdown(html: &str) -> String {
    // The script keeps the page from being cheaper than its Markdown.
    shrunk(
        Kind::Html,
        None,
        &format!("<script>if (a<b) write('<p>{}')</script>{html}", "no ".repeat(50)),
    )
}

pub fn page(paragraphs: usize) -> String {
    let menu = lines(60, |at| format!("<li><a href=/{at}>Menu {at}</a>"));
    let section = |name: &str| {
        format!("<h2>{name}</h2>")
            + &lines(paragraphs, |at| format!("<p>{name} has part {}.", word(at)))
    };
    let code = lines(paragraphs, |at| format!("step({at});"));
    format!(
        "<title>Guide</title><nav><ul>{menu}</ul></nav><main><pre>{code}</pre>{}{}</main><div>Legal</div>",
        section("Setup"),
        section("Tuning")
    )
}

#[test]
fn headings_links_and_emphasis() {
    let html = "<title>A</title><style>p{}</style><h1>A<a href=#a>¶</a></h1><p>x &amp;\r\n <b>y </b><a href='/z'>z</a><br>w<p><code>a`b</code>";
    assert_eq!(markdown(html), "# A\n\nx & **y** [z](/z)\nw\n\n`` a`b ``\n");
}

#[test]
fn embedded_data_goes() {
    let html = "<img alt=Plot src='data:image/png;base64,AAAA'><svg><title>t</title><path/></svg> <a href='javascript:f()'>go</a>";
    assert_eq!(markdown(html), "![Plot]() go\n");
}

#[test]
fn lists_need_no_end_tags() {
    assert_eq!(
        markdown("<ol start=3><li>a<ul><li>b<li>c</ul><li>d</ol><blockquote>e</blockquote>"),
        "3. a\n   - b\n   - c\n4. d\n\n> e\n"
    );
}

#[test]
fn code_is_as_it_was() {
    let html = "<pre><code class=language-rust>if a &lt; b {\n    <b>```</b>\n\n}\n</code></pre>";
    assert_eq!(markdown(html), "````rust\nif a < b {\n    ```\n\n}\n````\n");
}

#[test]
fn tables_of_data_are_tables_and_those_of_layout_are_not() {
    assert_eq!(
        markdown("<table><tr><td>a<td>b|c<tr><td colspan=2><p>d<p>e</table>"),
        "|a|b\\|c|\n|-|-|\n|d<br>e||\n"
    );
    assert_eq!(
        markdown("<table><tr><td>a<td><h2>B</h2><pre>c\n d</pre></table>"),
        "a\n\n## B\n\n```\nc\n d\n```\n"
    );
}

#[test]
fn any_depth_is_read() {
    assert_eq!(markdown(&("<div><span>".repeat(5000) + "deep<script>no</script>")), "deep\n");
}

#[test]
fn navigation_goes_first() {
    assert_has(&markdown(&page(5)), &["- [Menu 59](/59)", "Legal"]);
    let output = shrunk(Kind::Html, 200, &page(5));
    assert_has(&output, &["step(4);", "Setup has part o.", "Tuning has part o.", " lines cut]"]);
    assert_lacks(&output, &["Menu 59"]);
}

#[test]
fn headings_go_last_and_cut_code_keeps_its_fences() {
    let output = shrunk(Kind::Html, 200, &page(300));
    assert_has(
        &output,
        &["# Guide\n", "```\nstep(0);", " lines cut]\n```\n", "## Setup\n", "## Tuning\n"],
    );
    assert_lacks(&output, &["Menu", "Legal"]);
}

#[test]
fn a_question_steers() {
    assert_has(&asked(Kind::Html, 200, "part lpk", &page(300)), &["Tuning has part lpk."]);
}

#[test]
fn a_text_with_no_tags_is_text() {
    assert_has(&refusal(Kind::Html, None, "a < b\n\nc\n"), &["no tags"]);
}

#[test]
fn a_page_with_no_text_is_held_to_the_budget_too() {
    let page = "<html><script>start(everything, at, once)</script></html>";
    assert_eq!(shrunk(Kind::Html, 20, page), "[a page with no text]\n");
    for budget in 0..5 {
        assert!(run(options(Kind::Html, budget), page.as_bytes()).1.cut);
    }
}

#[test]
fn merged_cells_keep_their_columns() {
    let html = "<table><thead><tr><th rowspan=9>Plan<th colspan=2>Price<tr><th>EU<th>US</thead>\
        <tr><td rowspan=2>Pro<td>5<td rowspan=0>6<tr><td>7<tr><td>Max<td>8</table>";
    assert_eq!(
        markdown(html),
        "|Plan|Price|Price|\n|-|-|-|\n|Plan|EU|US|\n|Pro|5|6|\n|Pro|7|6|\n|Max|8|6|\n"
    );
    let long = format!("<table><tr><td rowspan=2>{}<td>a<tr><td>b</table>", "word ".repeat(30));
    assert_has(&markdown(&long), &["|(as above)|b|"]);
}

#[test]
fn a_table_with_headers_stays_one_whatever_its_cells_hold() {
    let html = "<table><tr><th><h3>Pro</h3><th>Max<tr><td><pre>a\nb</pre><td>10<br>200\
        <tr><td><table><tr><td>c<td>d</table><td><i aria-label=Yes></i></table>";
    assert_eq!(markdown(html), "|Pro|Max|\n|-|-|\n|`a<br>b`|10<br>200|\n|c d|Yes|\n");
}

#[test]
fn exponents_indexes_and_fractions_keep_their_meaning() {
    for (html, expected) in [
        ("<math><msup>\n<mn>10</mn>\n<mn>4</mn></msup></math> m", "10^4 m"),
        (
            "<math><mn>1</mn><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>",
            "1((a+1)/2)",
        ),
        (
            "<math><msqrt><mn>2</mn></msqrt><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup>",
            "√(2)x_1^2",
        ),
        (
            "2<sup>n+1</sup>, 10<sup>-3</sup>, 10<sup>4</sup>5, 101<sub>2</sub>",
            "2^(n+1), 10^-3, 10^(4)5, 101_2",
        ),
        (
            "<math><msup><mn>10</mn><mn>4</mn></msup></math><span class=katex-html>104</span>",
            "10^4",
        ),
        ("<math><mfrac><mn>1</mn><mrow><mn>2</mn><mi>a</mi></mrow></mfrac>", "(1/(2a))"),
        ("<table><tr><td>a<td><img src=/i/tick.png></table>", "|a|tick.png|\n|-|-|"),
        ("<script type=math/tex>a<b</script>", "$a<b$"),
        ("<span style='text-decoration: line-through'>9</span>7", "~~9~~7"),
        ("a</br>b<svg><text>1</text><text>2</text></svg>", "a\nb 1 2"),
    ] {
        assert_eq!(markdown(html).trim_end(), expected);
    }
}

#[test]
fn fields_show_their_state() {
    let html = "<input type=checkbox checked>a<input type=radio>b<input value=42><input type=hidden value=no>\
        <input type=password value=no><select><option>S<option selected>L</select><textarea>c\nd</textarea>\
        <progress value=7 max=9>no</progress>";
    assert_eq!(markdown(html), "[x] a [ ] b [42] [••••] [L] [c\nd] [7 of 9]\n");
}

#[test]
fn items_have_the_numbers_that_a_browser_shows() {
    let html = "<ol type=a><li>x<li value=27>y</ol><ol type=I start=14 reversed><li>x<li>y</ol>";
    assert_eq!(markdown(html), "a. x\naa. y\n\nXIV. x\nXIII. y\n");
}

#[test]
fn what_a_browser_hides_is_cut_and_counted() {
    let html = "<style>/* a */ .off, #gone { display: none } .tab{display:none} .tab.on{display:block}\
        @media print { .screen { display: none } }</style>\
        <p>a <b hidden>no</b><b style='DISPLAY: none !important'>no</b><b class=off>no</b><b id=gone>no</b>\
        <i style=font-size:0px>no</i><i class='tab on'>b</i> <i class=screen>c</i> <i aria-hidden=true>d</i>\
        <dialog>no</dialog><noscript>no</noscript><div role=tabpanel hidden>e</div>";
    assert_eq!(markdown(html), "a b c d\n\ne\n\n[7 unseen words cut]\n");
    let unrevealed = markdown(&format!("<title>A</title><div hidden>{}", "word ".repeat(60)));
    assert_has(&unrevealed, &["word word", "would not show"]);
}

#[test]
fn huge_tags_and_spans_are_read_or_refused() {
    let attributes: String = (0..100_000).map(|at| format!(" a{at}=1")).collect();
    assert_eq!(markdown(&format!("<p{attributes}>x")), "x\n");
    let spans = "<table><tr><td colspan=1000 rowspan=0>a".to_owned() + &"<tr><td>b".repeat(5000);
    assert_has(&refusal(Kind::Html, 50, &spans), &["merged cells"]);
}

#[test]
fn lines_in_a_cell_or_in_styled_blocks_are_not_joined() {
    let html =
        "<table><tr><td>a<td><div>f(); // first</div><div>g();</div><div class=ttc>tip</div>";
    assert_eq!(markdown(html), "|a|f(); // first<br>g();|\n|-|-|\n");
    assert_eq!(markdown("<span style=display:block>1</span>2"), "1\n\n2\n");
}

#[test]
fn rows_stay_rows_after_a_heading_across_the_table() {
    let html = "<table><tr><td colspan=2><h2>Members</h2><tr><td>int<td>f()<tr><td>bool<td>g()";
    assert_eq!(markdown(html), "## Members\n\n|int|f()|\n|-|-|\n|bool|g()|\n");
}

#[test]
fn an_invisible_cell_keeps_its_column() {
    let html = "<table><tr><th>a<th>b<tr><td style=visibility:hidden>1<td>2</table>";
    assert_eq!(markdown(html), "|a|b|\n|-|-|\n||2|\n\n[1 unseen word cut]\n");
}

#[test]
fn styles_and_spacing_keep_numbers_apart() {
    for (html, expected) in [
        ("10<span style='font-size:9pt; vertical-align: super'>4</span>", "10^4"),
        ("1<sup>1</sup>&frasl;<sub>2</sub> cups", "1 1⁄2 cups"),
        ("<math><mn>2</mn><mspace/><mn>3</mn></math>", "2 3"),
        ("<code><s>9</s>7</code>", "`~~9~~7`"),
        ("<ol style='list-style-type: lower-roman' start=4><li>x</ol>", "iv. x"),
    ] {
        assert_eq!(markdown(html).trim_end(), expected);
    }
}

#[test]
fn a_rule_may_name_a_tag_and_follow_its_text() {
    let html = "<p>a <b class=x>no</b><i class=x>b</i><style>b.x { display: none }</style>";
    assert_eq!(markdown(html), "a b\n\n[1 unseen word cut]\n");
}
