//! A PDF as Markdown, with a mark before each page.

use std::collections::HashMap;

use pdf_inspector::types::{ItemType, TextItem};
use pdf_inspector::{MarkdownOptions, PageMarkdown, PdfError, extractor, markdown};

use crate::faults::{ENCRYPTED, damaged};
use crate::office;

pub fn text(bytes: &[u8]) -> Result<String, String> {
    let mut pages = pdf_inspector::extract_pages_markdown_mem(bytes, None).map_err(reason)?.pages;
    recover(bytes, &mut pages);
    let is_blank = |page: &PageMarkdown| page.markdown.trim().is_empty();
    if pages.is_empty() {
        return Err(damaged("it has no pages"));
    } else if pages.iter().all(is_blank) {
        return Err(match pages.iter().any(is_garbled) {
            true => "its fonts do not say which characters they draw, so it needs OCR",
            false => "it is scanned or blank: no page has text, so it needs OCR",
        }
        .to_owned());
    }
    let written = pages.iter().map(|page| match page.page + 1 {
        number if !is_blank(page) => {
            format!("# [page {number}]\n{}\n\n", below(page.markdown.trim()))
        }
        number if is_garbled(page) => format!("# [page {number}: no text that can be decoded]\n\n"),
        number => format!("# [page {number}: no text; it is scanned or blank]\n\n"),
    });
    Ok(office::with_carets(&written.collect::<String>()))
}

/// Puts a page's headings below its mark, so that an excerpt keeps the mark as it keeps them.
fn below(page: &str) -> String {
    let mut is_code = false;
    let line = |line: &str| {
        is_code ^= line.starts_with("```");
        let is_heading =
            !is_code && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        format!("{}{line}", if is_heading { "#" } else { "" })
    };
    page.split_inclusive('\n').map(line).collect()
}

fn is_garbled(page: &PageMarkdown) -> bool {
    page.ocr_reason.as_deref() == Some(pdf_inspector::OCR_REASON_SUSPECTED_GARBLED_TEXT)
}

/// Writes again the pages of which the crate has withheld something:
/// - all of one that has a large image, such as a letterhead, or only the unseen text of OCR;
/// - all of one that has a few strange glyphs, or much code or many dots;
/// - a number near the top or the bottom, or alone in its line, which it took for the page's.
///
/// Such a page has its tables found by their layout alone, and not by their rules.
fn recover(bytes: &[u8], pages: &mut [PageMarkdown]) {
    let mut items = extractor::extract_text_with_positions_mem(bytes).unwrap_or_default();
    items.sort_by_key(|item| item.page);
    let by_page = || items.chunk_by(|a, b| a.page == b.page);
    // A page's number stands lowest or highest, and others differ from it as their pages do.
    let offsets = |own: &[TextItem]| -> Vec<(i64, usize)> {
        let (low, high) = own
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it.y), high.max(it.y)));
        let outer = own
            .iter()
            .enumerate()
            .filter(|(_, it)| (it.y < low + 3.0 || it.y > high - 3.0) && it.baseline_shift == 0.0);
        outer.filter_map(|(at, it)| Some((number(it)? - i64::from(it.page), at))).collect()
    };
    let mut counts = HashMap::from([(0, 1)]);
    by_page().flat_map(offsets).for_each(|(offset, _)| *counts.entry(offset).or_default() += 1);

    let mut by_page = by_page().peekable();
    let document = std::cell::LazyCell::new(|| lopdf::Document::load_mem(bytes).ok());
    for page in pages {
        let all = by_page.next_if(|own| own[0].page == page.page + 1).unwrap_or_default();
        let folio = offsets(all).into_iter().find(|(offset, _)| counts[offset] > 1).map(|it| it.1);
        let own = all.iter().enumerate().filter(|(at, _)| Some(*at) != folio).map(|it| it.1);
        let is_withheld = page.markdown.is_empty() && page.ocr_reason.is_some();
        if is_garbled(page) && !is_readable(all)
            || !is_withheld && !lacks_a_number(&page.markdown, own.clone())
        {
            continue;
        }
        // With a character of no width behind it, a number is text to the crate.
        let guarded = own.map(|item| match number(item) {
            Some(_) => TextItem { text: format!("{}\u{2060}", item.text), ..item.clone() },
            None => item.clone(),
        });
        let options = MarkdownOptions { remove_page_numbers: false, ..Default::default() };
        page.markdown =
            markdown::to_markdown_from_items(guarded.collect(), options).replace('\u{2060}', "");
        if is_withheld && page.markdown.trim().is_empty() {
            let unseen = document.as_ref().and_then(|it| it.extract_text(&[page.page + 1]).ok());
            page.markdown = unseen.unwrap_or_default();
        }
        if is_garbled(page) {
            page.markdown =
                format!("{}\n[some of this page may be decoded wrongly]", page.markdown.trim());
            continue;
        }
        // A stamp or a header may be all the text that a scan has.
        if is_withheld && (1..200).contains(&page.markdown.trim().len()) {
            page.markdown = format!("{}\n[the rest is an image]", page.markdown.trim());
        }
    }
}

/// A font with no map to characters gives those of no script, or letters with too few vowels.
fn is_readable(items: &[TextItem]) -> bool {
    let count =
        |is: fn(&char) -> bool| items.iter().flat_map(|it| it.text.chars()).filter(is).count();
    let lost = count(|it| it.is_control() || matches!(it, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'));
    let vowels = count(|it| "aeiouyAEIOUY".contains(*it));
    let (latin, letters) = (count(char::is_ascii_alphabetic), count(|it| it.is_alphabetic()));
    letters > 4 * lost && (vowels * 4 >= latin || latin * 2 < letters)
}

/// Its value, if it could be a page's number.
fn number(item: &TextItem) -> Option<i64> {
    let text = item.text.trim();
    text.parse().ok().filter(|_| text.len() <= 4 && text.bytes().all(|it| it.is_ascii_digit()))
}

fn lacks_a_number<'a>(markdown: &str, items: impl Iterator<Item = &'a TextItem> + Clone) -> bool {
    // Digits are counted, since the crate may rightly join two runs of them.
    let digits = |text: &str| text.chars().filter(|it| it.is_numeric()).count();
    items.clone().any(|item| number(item).is_some())
        && digits(markdown)
            < items
                .filter(|it| matches!(it.item_type, ItemType::Text))
                .map(|it| digits(&it.text))
                .sum()
}

fn reason(error: PdfError) -> String {
    if matches!(error, PdfError::Encrypted) { ENCRYPTED.to_owned() } else { damaged(error) }
}
