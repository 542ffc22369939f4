//! The statement that a WHERE clause belongs to, which decides what the clause may say.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Select { allow_filtering: bool },
    Update,
    Delete,
}

impl Purpose {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Select { .. } => "SELECT",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }

    pub(super) fn is_select(self) -> bool {
        matches!(self, Self::Select { .. })
    }

    pub(super) fn allows_filtering(self) -> bool {
        self == Self::Select { allow_filtering: true }
    }
}
