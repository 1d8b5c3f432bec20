//! Which text of a test is secret, and how it is kept out of what we write.

mod conceal;
mod echoes;
mod snapshots;
mod traced;
mod typed;

pub use self::{
    conceal::{Concealer, TextKind},
    echoes::{Echoes, change_texts, hide_echoes_in_sidecar},
    typed::{
        FieldValue, RedactedTexts, TestEvidence, TestSecrets, folded, is_distinctive, shared_secrets, test_secrets,
    },
};
