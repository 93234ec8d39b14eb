//! One entry of the tape.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// A scalar whose span is its TOON form. That of a string that needs no quotes lacks them.
    Verbatim,
    /// Several such numbers or keywords in an array, with just a comma between each two.
    Run,
    /// A number that may not be in canonical form.
    Number,
    /// A string, in its quotes, with escapes that TOON writes differently.
    Escaped,
    /// An object of scalars only.
    FlatObject,
    Object,
    /// An array of scalars only.
    FlatArray,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// A scalar's offset, or how many nodes a container takes, itself included.
    first: u32,
    /// The kind, and above it a scalar's length, an array's count or an object's shape.
    second: u32,
}

impl Node {
    const KIND_BITS: u32 = 3;
    pub const LARGEST: usize = (u32::MAX >> Self::KIND_BITS) as usize;

    #[inline(always)]
    pub fn new(kind: Kind, first: usize, size: usize) -> Self {
        Self { first: first as u32, second: (size as u32) << Self::KIND_BITS | kind as u32 }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.second % 8 {
            0 => Kind::Verbatim,
            1 => Kind::Run,
            2 => Kind::Number,
            3 => Kind::Escaped,
            4 => Kind::FlatObject,
            5 => Kind::Object,
            6 => Kind::FlatArray,
            _ => Kind::Array,
        }
    }

    #[inline(always)]
    pub fn is_scalar(self) -> bool {
        (self.kind() as u8) < Kind::FlatObject as u8
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        matches!(self.kind(), Kind::FlatObject | Kind::Object)
    }

    /// An array's count or an object's shape.
    #[inline(always)]
    pub fn size(self) -> usize {
        (self.second >> Self::KIND_BITS) as usize
    }

    /// Where a scalar starts and ends in the input.
    #[inline(always)]
    pub fn span(self) -> (usize, usize) {
        (self.first as usize, self.first as usize + self.size())
    }

    /// How many nodes it takes on the tape.
    #[inline(always)]
    pub fn extent(self) -> usize {
        if self.is_scalar() { 1 } else { self.first as usize }
    }
}
