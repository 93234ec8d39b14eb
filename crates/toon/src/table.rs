//! Which arrays and objects are tables (§9.3, §9.5). The first row stands for the header.

use crate::json::{Document, Key, Kind};
use crate::quoting::Spec;

impl Document {
    /// Whether the whole document is an array of uniform objects, or of none.
    pub fn is_table(&self) -> bool {
        let root = self.tape[0];
        (root.kind(), root.size()) == (Kind::FlatArray, 0)
            || root.kind() == Kind::Array && self.has_rows(0)
    }

    /// Whether the object at `at` takes the keyed tabular form.
    #[inline]
    pub(crate) fn is_keyed_table(&self, at: usize) -> bool {
        self.dialect.spec == Spec::V4
            && self.tape[at].kind() == Kind::Object
            && self.keys(at).len() >= 2
            && self.has_rows(at)
    }

    /// Whether the values in the container at `at`, which is not empty, are uniform objects.
    pub(crate) fn has_rows(&self, at: usize) -> bool {
        // Two rows are compared only as far as the smaller goes, so the first row is walked alone
        // only if it is alone. That keeps deep documents from being walked once for each level.
        let first = at + 1;
        match first + self.tape[first].extent() == at + self.tape[at].extent() {
            true => self.are_alike(first, first),
            false => self.children(at).skip(1).all(|row| self.are_alike(first, row)),
        }
    }

    /// Whether both are objects with the same columns, of scalars or of groups.
    #[inline]
    fn are_alike(&self, first: usize, row: usize) -> bool {
        let (ours, theirs) = (self.tape[first], self.tape[row]);
        if !ours.is_object()
            || ours.kind() != theirs.kind()
            || ours.extent() != theirs.extent()
            || ours.extent() == 1
        {
            return false;
        }
        let is_flat = ours.kind() == Kind::FlatObject;
        is_flat && ours.size() == theirs.size()
            || (is_flat || self.dialect.spec == Spec::V4) && self.columns_match(first, row)
    }

    fn columns_match(&self, first: usize, row: usize) -> bool {
        self.all_cells(first, row, &mut |column, cell| {
            self.tape[column].is_scalar() && self.tape[cell].is_scalar()
                || self.are_alike(column, cell)
        })
    }

    /// Calls `test` with each member of `first` and the member of `row` that has the same key,
    /// while it gives true. False too if their keys differ.
    #[inline]
    pub(crate) fn all_cells(
        &self,
        first: usize,
        row: usize,
        test: &mut impl FnMut(usize, usize) -> bool,
    ) -> bool {
        if self.tape[first].size() == self.tape[row].size() {
            return self
                .children(first)
                .zip(self.children(row))
                .all(|(column, cell)| test(column, cell));
        }
        if self.keys(first).len() != self.keys(row).len() {
            return false;
        }
        let mut cells: Vec<(Key, usize)> = self.members(row).collect();
        cells.sort_unstable();
        self.members(first).all(|(key, column)| {
            cells
                .binary_search_by_key(&key, |cell| cell.0)
                .is_ok_and(|found| test(column, cells[found].1))
        })
    }
}
