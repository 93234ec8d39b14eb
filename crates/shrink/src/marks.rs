//! The words that stand where something was cut.

/// `[lines 4-90 cut]`
pub fn lines(first: u64, last: u64) -> String {
    if last > first { format!("[lines {first}-{last} cut]") } else { format!("[line {first} cut]") }
}

/// `[87 rows cut]`
pub fn count(count: u64, noun: &str) -> String {
    format!("[{count} {noun}{} cut]", if count == 1 { "" } else { "s" })
}

pub fn repeats(count: u64) -> String {
    format!("[repeated {count} more time{}]", if count == 1 { "" } else { "s" })
}

/// The marks between the kept members of a list. The first also gives the list's true length.
pub struct Gaps {
    noun: &'static str,
    total: u64,
    next: u64,
    has_told_total: bool,
}

impl Gaps {
    pub fn new(noun: &'static str, total: u64) -> Self {
        Self { noun, total, next: 0, has_told_total: false }
    }

    /// Indexes come in rising order.
    pub fn before(&mut self, index: u64) -> Option<String> {
        let cut = index.saturating_sub(std::mem::replace(&mut self.next, index + 1));
        (cut > 0).then(|| match std::mem::replace(&mut self.has_told_total, true) {
            false if cut < self.total => format!("[{cut} of {} {}s cut]", self.total, self.noun),
            _ => count(cut, self.noun),
        })
    }

    pub fn at_end(&mut self) -> Option<String> {
        self.before(self.total)
    }
}
