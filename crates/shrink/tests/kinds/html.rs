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
    let html = "<img alt=Plot src='data:image/png;base64,AAAA'><svg><title>t</title><path/><text>x</text></svg> <a href='javascript:f()'>go</a>";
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
        "|a|b\\|c|\n|-|-|\n|d e||\n"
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
