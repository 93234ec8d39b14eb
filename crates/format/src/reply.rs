//! What a pack tells a model about the form of its answer.

/// Each form asks for one wrapper, so that a reply which was cut between two files is seen to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// SEARCH/REPLACE blocks.
    Edits,
    /// A unified diff.
    Diff,
    /// Whole files.
    Files,
}

impl Reply {
    /// The element around all the edits.
    pub const WRAPPER: &str = "edits";

    pub fn instructions(self) -> &'static str {
        match self {
            Self::Edits => EDITS,
            Self::Diff => DIFF,
            Self::Files => FILES,
        }
    }
}

const EDITS: &str = "\
Do not change any file yourself. Give all your changes in your answer, within one <edits> wrapper:

<edits>
path/to/file
<<<<<<< SEARCH
whole lines, copied exactly, and enough of them to occur only once in the file
=======
the lines that replace them
>>>>>>> REPLACE
</edits>

Give a path and a block for each change, once. To create a file, leave SEARCH empty.
Marks such as [lines 4-9 cut] and line numbers are not in the file: do not copy or span them.
Leave a line with a REDACTED mark as it is.
";

const DIFF: &str = "\
Do not change any file yourself. Give all your changes in your answer, as one unified diff within
one <edits> wrapper:

<edits>
```diff
--- a/path/to/file
+++ b/path/to/file
@@
 unchanged lines, copied exactly, and enough of them to occur only once in the file
-a removed line
+an added line
```
</edits>

Line numbers and counts are not needed. Use /dev/null to create or delete a file.
Marks such as [lines 4-9 cut] and line numbers are not in the file: do not copy or span them.
Leave a line with a REDACTED mark as it is.
";

const FILES: &str = "\
Do not change any file yourself. Give each new or changed file in your answer, in full, all within
one <edits> wrapper:

<edits>
<file path=\"path/to/file\">
every line of the file, also those that stay as they are
</file>
</edits>

If you were shown only a part of a file, or it has a REDACTED mark, give a unified diff for that
file within the wrapper instead.
";
