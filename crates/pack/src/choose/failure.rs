//! From a failure to its code: the places that a log names, the tests that failed, and what they call.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use base::Result;
use bstr::ByteSlice;
use budget::Run;
use document::Role;
use document::paths::{module_name, subject_of};
use hashbrown::{HashMap, HashSet};
use rank::Span;
use syntax::words::{is_listed, leading_word, words};
use syntax::{Definition, Kind};

use super::cutter::Cutter;
use super::source::{Lead, Source};
use crate::item::Origin;

/// So many lines are shown on each side of a place.
const AROUND_PLACE: usize = 3;
const MOST_PLACES: usize = 40;
const MOST_LINES: usize = 20_000;
const MOST_TESTS: usize = 8;
/// A longer test is shown only around the line that failed.
const LONGEST_TEST: usize = 60;
/// So many bytes of failures and of tests are made into a question.
const LONGEST_QUOTE: usize = 12_000;
/// So many of the best files are weighed again.
const MOST_FILES: usize = 40;

/// The words with which runners and people speak of any failure.
const COMMONPLACE: &str = "test tests testing spec fix fixes fail fails failed failing failure \
    failures make pass passing broken please ok assert assertion assertionerror error errors expected \
    actual traceback recent last call stdout exit status";

/// A source by its index, and one of its lines.
type Place = (usize, usize);

#[derive(Default)]
pub struct Failure {
    /// The names of the failed tests and their errors, and then all that the logs say of them.
    title: String,
    report: String,
    /// In order of appearance.
    places: Vec<Place>,
    /// The tests that failed, each with the lines to show.
    tests: Vec<(usize, Run)>,
    /// Their text.
    body: String,
}

impl Failure {
    /// Reads the logs among `sources`, and cuts each to what its failures need. Nothing, if no command
    /// has failed and no log leads to any file.
    pub fn read(sources: &mut [Source], cutter: &mut Cutter) -> Result<Option<Self>> {
        let is_file =
            |it: &Source| matches!(it.item.origin, Origin::Found(_)) || it.language.is_code();
        let (files, others): (Vec<usize>, Vec<usize>) = (0..sources.len())
            .filter(|&at| sources[at].has_text())
            .partition(|&at| is_file(&sources[at]));
        let (mut all, mut is_any) = (Self::default(), false);
        for index in others.into_iter().filter(|_| !files.is_empty()) {
            let source = &sources[index];
            if !source.item.may_report_failure() || source.is_diff() {
                continue;
            }
            let fullest = cutter.fullest(source)?;
            let log = fullest.text().to_str_lossy();
            let lines: Vec<&str> = log.lines().skip(fullest.mark.is_some().into()).collect();
            let (places, tests) = (all.places.len(), all.tests.len());
            let telling = all.add(&lines, sources, &files);
            if !source.item.has_failed() && (all.places.len(), all.tests.len()) == (places, tests) {
                continue;
            }
            is_any = true;
            // A server's log or a report in words has more to say than its errors.
            let is_of_tests =
                all.tests.len() > tests && source.kind.get() == Some(&shrink::Kind::Log);
            if (source.item.has_failed() || is_of_tests)
                && telling.len() > 2
                && let Some(cut) = cutter.shorten_log(source, &lines, &telling)?
            {
                sources[index].fullest = OnceLock::from(Box::new(cut));
            }
        }
        let body = |(index, lines): &(usize, Run)| {
            sources[*index].lines().text(lines.clone()).to_str_lossy()
        };
        all.body = all.tests.iter().map(body).collect();
        all.body.truncate(all.body.floor_char_boundary(LONGEST_QUOTE));
        Ok(is_any.then_some(all))
    }

    /// Gives the indexes of the lines that are worth showing, the most telling first.
    fn add(&mut self, lines: &[&str], sources: &[Source], files: &[usize]) -> Vec<usize> {
        let mut by_name: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for &index in files {
            let name = sources[index].item.path().file_name().unwrap_or_default();
            by_name.entry(name.as_encoded_bytes()).or_default().push(index);
        }
        let (mut said, mut places, mut heads) = (HashSet::new(), Vec::new(), Vec::new());
        // How it ended comes first. Then the first errors alternate with the first reports in full.
        let mut telling: Vec<(usize, usize)> =
            (lines.len().saturating_sub(2)..lines.len()).map(|at| (0, at)).collect();
        let (last, mut errors) = (lines.len() - telling.len(), 0);
        for (at, is_head) in shrink::failures(lines).into_iter().take(MOST_LINES) {
            let line = lines[at][..lines[at].floor_char_boundary(500)].trim();
            let (mut is_ours, mut is_foreign) = (false, line.starts_with("at "));
            for (path, number) in places_in(line) {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                let found =
                    resolve(path, by_name.get(name.as_bytes()).map_or(&[], Vec::as_slice), sources);
                (is_ours, is_foreign) =
                    (is_ours || !found.is_empty(), is_foreign || found.is_empty());
                let has_line = |&at: &usize| (1..=sources[at].lines().count()).contains(&number);
                places.extend(found.into_iter().filter(has_line).map(|at| (at, number - 1)));
            }
            // The frames of the runner and of libraries would only mislead.
            if is_foreign && !is_ours && !is_head {
                continue;
            }
            let is_new = said.insert(line);
            errors += usize::from(is_head && is_new);
            let turn =
                if is_head && is_new { telling.len().min(4 * errors) } else { telling.len() };
            telling.extend((at < last && (is_new || !is_ours)).then_some((turn, at)));
            if is_new && self.report.len() < LONGEST_QUOTE {
                self.report.extend([line, "\n"]);
                heads.extend(is_head.then_some(line));
            }
        }
        let mut names: Vec<String> = Vec::new();
        for (index, line) in places {
            if self.places.len() < 4 * MOST_PLACES && !self.places.contains(&(index, line)) {
                self.places.push((index, line));
                let source = &sources[index];
                if let Some(test) = source.structure().around(line).find(|it| is_test(it, source)) {
                    names.extend(self.add_test(index, test, line));
                }
            }
        }
        // Some runners give only the names.
        let words =
            heads.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let named: Vec<&str> = words.filter(|word| is_test_name(word)).take(MOST_TESTS).collect();
        let searched = if names.is_empty() { files } else { &[] };
        for &index in searched {
            for name in named.iter().filter(|name| sources[index].text().contains_str(name)) {
                for test in sources[index].structure().find(name) {
                    names.extend(self.add_test(index, test, test.signature.start));
                }
            }
        }
        let heads = heads.into_iter().take(3).map(without_paths);
        self.title.extend(names.into_iter().chain(heads).map(|words| words + " "));
        telling.sort_unstable();
        telling.into_iter().map(|it| it.1).collect()
    }

    /// Gives the test's name, if it is new.
    fn add_test(&mut self, index: usize, test: &Definition, line: usize) -> Option<String> {
        let Run { start, end } = test.lines;
        let is_new = |it: &(usize, Run)| it.0 != index || !it.1.contains(&line);
        let first = start.max((line + LONGEST_TEST / 4).min(end).saturating_sub(LONGEST_TEST));
        (self.tests.len() < MOST_TESTS && self.tests.iter().all(is_new)).then(|| {
            self.tests.push((index, first..end.min(first + LONGEST_TEST)));
            test.name.clone()
        })
    }

    /// What the files are ranked by: the user's `question` and the failure together.
    pub fn question(&self, question: &str) -> String {
        let (first, rest) = question.trim().split_once('\n').unwrap_or((question, ""));
        let title = format!("{first} {}", self.title);
        let telling =
            |word: &&str| !is_commonplace(word.trim_matches(|c: char| !c.is_alphanumeric()));
        let title: Vec<&str> = title
            .split_whitespace()
            .filter(telling)
            .map(|word| test_prefix(word).unwrap_or(word))
            .collect();
        let rest = &rest[..rest.floor_char_boundary(rank::MAX_QUERY_BYTES / 2)];
        let title = title.join(" ");
        let title = &title[..title.floor_char_boundary(LONGEST_QUOTE)];
        format!("{title}\n{rest}\n{}\n{}", self.body, self.report)
    }

    /// Gives the failed tests and the places their leads.
    pub fn lead(&self, sources: &mut [Source], room: usize) {
        // The further tests share a twelfth of the room.
        let mut for_tests = room / 12;
        for (nth, (index, lines)) in self.tests.iter().enumerate() {
            let bytes = sources[*index].lines().bytes(lines.clone());
            if nth == 0 || bytes <= for_tests {
                sources[*index].leads.push(Lead {
                    lines: lines.clone(),
                    score: 0.0,
                    is_urgent: true,
                });
            }
            for_tests = for_tests.saturating_sub(bytes);
        }
        // Each file gets its first place before any gets its second.
        let (mut counts, mut places) = (HashMap::new(), Vec::new());
        for &(index, line) in &self.places {
            let count = counts.entry(index).or_insert(0);
            *count += 1;
            // The log itself shows how the further tests failed.
            if !self.tests.iter().any(|it| it.0 == index) || sources[index].role != Role::Test {
                places.push((*count, index, line));
            }
        }
        places.sort_by_key(|it| it.0);
        for (count, index, line) in places.into_iter().take(MOST_PLACES) {
            let end = sources[index].lines().count().min(line + AROUND_PLACE + 1);
            let lines = line.saturating_sub(AROUND_PLACE)..end;
            sources[index].leads.push(Lead { lines, score: 1.0 / count as f32, is_urgent: true });
        }
    }

    /// Scores the spans of the `best` files again, by what the failure says beyond its words. The other
    /// tests share those words and say nothing, so they drop out.
    ///
    /// The factors are log-odds, rounded from a fit to real failures: see docs/choose.md.
    pub fn weigh(&self, sources: &mut [Source], best: &[usize]) {
        let has_place = |at: usize| self.places.iter().any(|place| place.0 == at);
        let files = best.iter().copied().filter(|&at| sources[at].role != Role::Test).enumerate();
        let files: Vec<usize> =
            files.filter(|&(nth, at)| nth < MOST_FILES || has_place(at)).map(|it| it.1).collect();
        let (telling, mut all) = (self.telling_words(sources), HashMap::new());
        let words_in = |index: usize, span: &Span| {
            let known = words_of(&sources[index].text()[span.bytes.clone()])
                .filter_map(|it| telling.get_key_value(it));
            known.map(|(word, weight)| (*word, *weight)).collect::<BTreeMap<&[u8], f32>>()
        };
        let spans =
            |&index: &usize| sources[index].spans.iter().map(|it| words_in(index, it)).collect();
        let words: Vec<Vec<_>> = files.iter().map(spans).collect();
        let mut spans_with = HashMap::<&[u8], f32>::new();
        words
            .iter()
            .flatten()
            .flat_map(BTreeMap::keys)
            .for_each(|it| *spans_with.entry(it).or_default() += 1.0);
        let stem = |index: usize| sources[index].name().to_string_lossy();
        let subjects: Vec<String> =
            self.tests.iter().map(|it| subject_of(&stem(it.0)).to_lowercase()).collect();

        for (&index, words) in files.iter().zip(&words) {
            let (source, name) = (&sources[index], module_name(&stem(index)).to_lowercase());
            let parts = || name.split(['_', '-', '.']).filter(|part| part.len() > 2);
            let shared = parts().filter(|part| subjects.iter().any(|it| it.contains(part))).count();
            let of_file = 0.6 * source.score.ln()
                + 0.3 * (source.spans.len() as f32).ln()
                + shared as f32 / parts().count().max(1) as f32
                - if source.role == Role::Source { 0.0 } else { 2.0 };
            let places = self.places.iter().filter(|place| place.0 == index);
            let functions: Vec<Run> =
                places.map(|it| source.structure().part(it.1..it.1 + 1).swap_remove(0)).collect();
            let odds = |(span, words): (&Span, &BTreeMap<&[u8], f32>)| {
                let is_placed = functions
                    .iter()
                    .any(|it| it.start < *span.lines.end() && *span.lines.start() <= it.end);
                let said: f32 =
                    words.iter().map(|(word, weight)| weight / spans_with[word].sqrt()).sum();
                let own = 0.9 * (span.score / source.score).ln()
                    + 0.6 * said.sqrt()
                    + 0.7 * f32::from(is_placed);
                (of_file + own).exp()
            };
            all.insert(index, source.spans.iter().zip(words).map(odds).collect::<Vec<f32>>());
        }
        let total: f32 = files.iter().flat_map(|index| &all[index]).sum();
        for &index in best.iter().filter(|_| total > 0.0) {
            let (source, odds) = (&mut sources[index], all.remove(&index).unwrap_or_default());
            source.spans.truncate(odds.len());
            source.spans.iter_mut().zip(&odds).for_each(|(span, odds)| span.score = odds / total);
            source.score = odds.iter().sum::<f32>() / total;
        }
    }

    /// The words of the failed tests. Those that the rest of their file lacks tell most.
    fn telling_words(&self, sources: &[Source]) -> HashMap<&[u8], f32> {
        let mut counts = HashMap::<&[u8], (f32, f32)>::new();
        words_of(self.body.as_bytes()).for_each(|word| counts.entry(word).or_default().0 += 1.0);
        for word in self.tests.iter().take(1).flat_map(|it| words_of(sources[it.0].text())) {
            counts.get_mut(word).into_iter().for_each(|count| count.1 += 1.0);
        }
        counts.into_iter().map(|(word, (own, all))| (word, (own / all.max(own)).sqrt())).collect()
    }
}

fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).map(|(start, end)| &text[start..end]).filter(|word| word.len() > 1)
}

fn is_commonplace(word: &str) -> bool {
    is_listed(COMMONPLACE, word)
}

/// What follows the `test` that a name starts with.
fn test_prefix(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("test").or(name.strip_prefix("Test"))?;
    rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase())
        .then(|| rest.trim_start_matches('_'))
}

fn is_test_name(name: &str) -> bool {
    test_prefix(name).is_some()
}

/// A test has the name of one, a sentence for a name, or an attribute that says so.
fn is_test(definition: &Definition, source: &Source) -> bool {
    let above = source.lines().text(definition.lines.start..definition.signature.end);
    let is_labelled = definition.name.contains(['"', '\'', '`']) && source.role == Role::Test;
    let has_attribute = ["test]", "@Test", "[Test", "[Fact", "[Theory", "TEST(", "TEST_F("]
        .iter()
        .any(|it| above.contains_str(it));
    definition.kind == Kind::Function
        && (is_test_name(&definition.name) || is_labelled || has_attribute)
}

/// Each path with its line, as in `a.c:12`, `a.ts(12,3)`, `"a.py", line 12` and `a.php on line 12`.
fn places_in(line: &str) -> impl Iterator<Item = (&str, usize)> {
    let paths = line.split(|c: char| !(c.is_alphanumeric() || "_./\\-+@~".contains(c)));
    paths.filter_map(move |path| {
        let ending = path.rsplit_once('.')?.1;
        let rest = &line[path.as_ptr().addr() - line.as_ptr().addr() + path.len()..];
        let (number, _) = rank::line_after_path(rest)?;
        (leading_word(ending.as_bytes()).1.is_empty() && number > 0).then_some((path, number))
    })
}

fn without_paths(line: &str) -> String {
    let last = |word: &'_ str| {
        if word.contains('/') {
            word.rsplit_once("::").map_or("", |it| it.1).to_owned()
        } else {
            word.into()
        }
    };
    line[..line.floor_char_boundary(160)].split_whitespace().map(last).collect::<Vec<_>>().join(" ")
}

/// Those of the `namesakes` whose paths end most like `path`, which may be from another machine.
fn resolve(path: &str, namesakes: &[usize], sources: &[Source]) -> Vec<usize> {
    let is_installed =
        |path: &str| path.contains("-packages/") || Role::of(path, b"") == Role::Vendored;
    let parts = |path: &str| -> Vec<String> {
        path.rsplit(['/', '\\'])
            .filter(|it| !matches!(*it, "" | "." | ".."))
            .map(Into::into)
            .collect()
    };
    let said = parts(path);
    let fit = |&index: &usize| {
        let own = sources[index].item.path().to_string_lossy();
        let (ours, is_foreign) = (parts(&own), is_installed(path) && !is_installed(&own));
        let shared = said.iter().zip(&ours).take_while(|(a, b)| a == b).count();
        let is_whole = shared == said.len().min(ours.len());
        // An installed copy of the project keeps its package's name.
        let fits = if is_foreign {
            shared > 1 && said.get(shared).is_some_and(|it| it.ends_with("-packages"))
        } else {
            is_whole || shared > 1
        };
        fits.then_some(((shared, said.len() == ours.len()), index))
    };
    let fits: Vec<_> = namesakes.iter().filter_map(fit).collect();
    let best = fits.iter().map(|it| it.0).max();
    fits.iter().filter(|it| Some(it.0) == best).map(|it| it.1).take(3).collect()
}
