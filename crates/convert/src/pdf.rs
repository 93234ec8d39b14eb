//! A PDF as Markdown, with a mark before each page.

use std::collections::HashSet;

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

/// The crate withholds the text of a page that has a large image, such as a letterhead or a slide's
/// background, and the unseen text that OCR has put under a scan.
fn recover(bytes: &[u8], pages: &mut [PageMarkdown]) {
    let is_withheld = |page: &PageMarkdown| {
        page.markdown.is_empty() && page.ocr_reason.is_some() && !is_garbled(page)
    };
    let numbers: HashSet<u32> =
        pages.iter().filter(|it| is_withheld(it)).map(|it| it.page + 1).collect();
    if numbers.is_empty() {
        return;
    }
    let items =
        extractor::extract_text_with_positions_mem_pages(bytes, Some(&numbers)).unwrap_or_default();
    let document = std::cell::LazyCell::new(|| lopdf::Document::load_mem(bytes).ok());
    for page in pages.iter_mut().filter(|page| is_withheld(page)) {
        let number = page.page + 1;
        let own = items.iter().filter(|item| item.page == number).cloned().collect();
        page.markdown = markdown::to_markdown_from_items(own, MarkdownOptions::default());
        if page.markdown.trim().is_empty() {
            let unseen = document.as_ref().and_then(|it| it.extract_text(&[number]).ok());
            page.markdown = unseen.unwrap_or_default();
        }
        // A stamp or a header may be all the text that a scan has.
        if (1..200).contains(&page.markdown.trim().len()) {
            page.markdown = format!("{}\n[the rest is an image]", page.markdown.trim());
        }
    }
}

fn reason(error: PdfError) -> String {
    if matches!(error, PdfError::Encrypted) { ENCRYPTED.to_owned() } else { damaged(error) }
}
