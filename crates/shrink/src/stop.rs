//! Why a kind did not finish.

pub enum Stop {
    Failed(base::Error),
    NotOfKind(String),
}

impl From<base::Error> for Stop {
    fn from(error: base::Error) -> Self {
        Self::Failed(error)
    }
}
