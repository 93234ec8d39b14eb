//! A project that is too large to hold: each file is read once for a sketch, and only the best are
//! read again.

use base::Result;
use bstr::ByteSlice;
use budget::bytes_in;
use hashbrown::HashSet;
use rank::{Query, Ranking, Scanner, Summary};
use sources::{Reader, Shelf, Shelved, Visit};

use crate::choose::subject_of_question;
use crate::item::{Gathered, Item, Origin};
use crate::options::{Options, QUESTION_BUDGET};
use crate::section::{Body, OVER_BUDGET};
use crate::summaries::Top;

/// A project with more bytes of text is sifted. Ranking takes nearly as much memory again.
const MOST_HELD: u64 = 96 << 20;
/// The files that are read again have this part of that.
const KEPT_PART: u64 = 6;
/// A file that has over an eighth of their room is kept only if it is among so many best.
const BEST_OF_ANY_SIZE: usize = 10;
/// So many bytes of each log, and of all the changes, are added to the question.
const LONGEST_QUOTE: usize = 16_000;

/// The bytes of text from which a project is sifted, unless so few files could not fill the budget.
pub fn most_held(options: &Options) -> Option<u64> {
    let most = MOST_HELD.min(options.sources.limit.0 / 2);
    let needed = 2 * bytes_in(options.budget.unwrap_or(QUESTION_BUDGET)) as u64;
    (needed <= most / KEPT_PART).then_some(most)
}

pub struct Sieve<'a, R> {
    pub shelf: &'a Shelf,
    pub top: &'a Top,
    pub query: &'a Query,
    /// For the sketches, and for the files that are kept.
    pub first: Visit<'a, R>,
    pub second: Visit<'a, R>,
    /// Whether a file is to be kept however it ranks, and whether it is if there is room.
    pub is_required: &'a dyn Fn(&Shelved) -> bool,
    pub is_favoured: &'a dyn Fn(&Shelved) -> bool,
}

impl<R: Reader<Item = Item>> Sieve<'_, R> {
    /// Replaces the items of the shelf's files: the best get their text, and the others a sketch.
    pub fn sift(
        &self,
        gathered: &mut Vec<Gathered>,
        told: &mut Vec<sources::Notice>,
    ) -> Result<()> {
        let all: Vec<&Shelved> = self.shelf.files.iter().collect();
        let mut gone = HashSet::new();
        // What was read before the project proved large makes room first.
        for file in &all {
            if let Gathered::One(item) = &mut gathered[file.place] {
                item.section.body = Body::Skipped(String::new());
            }
        }
        let sketch = |mut item: Item, scanner: &mut Scanner| {
            if item.text().is_some() {
                let sketch = scanner.sketch(&item.document(&self.top.path_to(&item)));
                item.leave_out(OVER_BUDGET);
                item.sketch = Some(Box::new(sketch));
            }
            item
        };
        let mut put = |files: &[&Shelved], items: Vec<Option<Item>>, all: &mut [Gathered]| {
            for (file, item) in files.iter().zip(items) {
                match item {
                    Some(item) => all[file.place] = Gathered::One(item),
                    None => _ = gone.insert(file.place),
                }
            }
        };
        let items =
            self.shelf.read(&all, &self.first, told, || Scanner::new(self.query), sketch)?;
        put(&all, items, gathered);
        let best = self.best(gathered);
        put(&best, self.shelf.read(&best, &self.second, told, || (), |it, ()| it)?, gathered);
        let mut places = 0..;
        gathered.retain(|_| places.next().is_some_and(|place| !gone.contains(&place)));
        Ok(())
    }

    fn best(&self, gathered: &[Gathered]) -> Vec<&Shelved> {
        let sketched = self.shelf.files.iter().filter_map(|file| {
            let item = gathered[file.place].item()?;
            Some(((file, item.section.absent.bytes), item.sketch.as_deref()?))
        });
        let (files, sketches): (Vec<_>, Vec<&Summary>) = sketched.unzip();
        let room = self.second.options.most_held.unwrap_or(0) / KEPT_PART;
        let (mut left, mut is_kept) = (room, vec![false; files.len()]);
        let mut keep = |order: &mut dyn Iterator<Item = usize>, of_any_size: usize| {
            for (nth, index) in order.enumerate() {
                // Each costs its item too, so that there is a limit to tiny files.
                let size = files[index].1.unwrap_or(0) + 1024;
                let most = if nth < of_any_size { room } else { left.min(room / 8) };
                if size <= most && left > 0 && !std::mem::replace(&mut is_kept[index], true) {
                    left = left.saturating_sub(size);
                }
            }
            left
        };
        let favoured = (0..files.len()).filter(|&index| (self.is_favoured)(files[index].0));
        let ranking = Ranking::new(self.query, &sketches);
        let mut matching = ranking.files();
        keep(&mut matching.by_ref().take(BEST_OF_ANY_SIZE), BEST_OF_ANY_SIZE);
        keep(&mut favoured.take(100), 0);
        if keep(&mut matching, 0) > room / 2 {
            keep(&mut rank::overview(&sketches).into_iter().map(|ranked| ranked.file), 0);
        }
        let kept = files.into_iter().zip(is_kept);
        kept.filter(|((file, _), is)| *is || (self.is_required)(file)).map(|it| it.0.0).collect()
    }
}

/// The question to sift by, if more than `options.query` steers the choice: names, the failures in
/// logs, or changed lines.
pub fn wider_question(gathered: &[Gathered], options: &Options) -> Option<String> {
    let mut more = String::new();
    let mut question = options.query.as_deref().unwrap_or_default().trim().to_owned();
    for one in gathered {
        match one {
            Gathered::One(item) if is_log(item) => {
                let log = item.section.text().to_str_lossy();
                let lines: Vec<&str> = log.lines().collect();
                quote(shrink::failures(&lines).into_iter().map(|(at, _)| lines[at]), &mut more);
            }
            Gathered::Changes(all) => {
                question = subject_of_question(&question);
                let texts = all.iter().map(|it| it.sides.each_ref().map(|it| it.section.text()));
                let changed =
                    texts.flat_map(|[old, new]| lacking(old, new).chain(lacking(new, old)));
                quote(changed.filter_map(|line| line.to_str().ok()), &mut more);
            }
            _ => {}
        }
    }
    let names: String = options.symbols.iter().map(|name| format!("`{name}` ")).collect();
    (!names.is_empty() || !more.is_empty()).then(|| {
        let mut all = format!("{names}{question}\n{more}");
        all.truncate(all.floor_char_boundary(rank::MAX_QUERY_BYTES));
        all
    })
}

fn is_log(item: &Item) -> bool {
    !matches!(item.origin, Origin::Found(_)) && item.text().is_some() && item.may_report_failure()
}

/// The lines of `text` that `other` does not have.
fn lacking<'a>(text: &'a [u8], other: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let others: HashSet<&[u8]> = other.lines().collect();
    text.lines().filter(move |line| !others.contains(line))
}

fn quote<'a>(lines: impl Iterator<Item = &'a str>, question: &mut String) {
    let end = question.len() + LONGEST_QUOTE;
    for line in lines {
        question.extend([&line[..line.floor_char_boundary(500)], "\n"]);
        if question.len() >= end {
            break;
        }
    }
}
