//! Questions for an inner frame pass through the pages around it, which must be able neither to read nor to forge them.
//! Each document gets our script with a key of its own.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use ring::{
    aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac,
    rand::{self, SystemRandom},
};
use serde_json::json;

use super::context::INIT_OBJECT;
use crate::{covers::CoverList, driver::cover_script, repeatable::Repeatable};

/// The bundle of `page/webdriver-init`.
const INIT_SCRIPT: &str = include_str!("../generated/webdriver-init.js");

#[derive(Clone)]
pub struct Seals {
    /// A document's key is made from this and from its lock, which is public.
    secret: hmac::Key,
    /// The scripts for the context's settings. They follow ours, which keeps the real clock.
    settings: Arc<str>,
}

pub fn random_bytes() -> Result<[u8; 16]> {
    rand::generate(&SystemRandom::new()).map(rand::Random::expose).map_err(Error::internal)
}

pub fn random_word() -> Result<String> {
    Ok(random_bytes()?.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Seals {
    pub fn new(repeatable: &Repeatable) -> Result<Self> {
        let secret = hmac::Key::generate(hmac::HMAC_SHA256, &SystemRandom::new()).map_err(Error::internal)?;
        let scripts: Vec<_> =
            repeatable.script.clone().into_iter().chain(repeatable.style_script(INIT_OBJECT)).collect();
        Ok(Self { secret, settings: scripts.join(";").into() })
    }

    /// Our script, for one document.
    pub fn script(&self, covers: Option<CoverList>) -> Result<String> {
        let lock = random_word()?;
        let seal = json!({ "key": hmac::sign(&self.secret, lock.as_bytes()).as_ref(), "lock": lock });
        let covers = covers.map(|covers| cover_script(INIT_OBJECT, &covers)).unwrap_or_default();
        Ok(format!("(__clickcastSeal=>{{{};{covers};{}}})({seal})", INIT_SCRIPT.trim_end(), self.settings))
    }

    fn key(&self, lock: &str) -> Option<LessSafeKey> {
        UnboundKey::new(&CHACHA20_POLY1305, hmac::sign(&self.secret, lock.as_bytes()).as_ref())
            .ok()
            .map(LessSafeKey::new)
    }

    pub fn seal(&self, lock: &str, text: &str) -> Option<String> {
        let (nonce, mut sealed) = (*random_bytes().ok()?.first_chunk::<NONCE_LEN>()?, text.as_bytes().to_vec());
        self.key(lock)?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut sealed)
            .ok()?;
        Some(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn unseal(&self, lock: &str, text: &str) -> Option<String> {
        let mut bytes = BASE64_STANDARD.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let opened = self.key(lock)?.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
        String::from_utf8(opened.to_vec()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_lock_opens_a_message() {
        let seals = Seals::new(&Repeatable::default()).unwrap();
        let sealed = seals.seal("inner", "Total 42 €").unwrap();
        assert_eq!(seals.unseal("inner", &sealed).as_deref(), Some("Total 42 €"));
        assert_eq!(seals.unseal("outer", &sealed), None);
    }

    #[test]
    fn our_script_stays_inside_its_element_and_on_one_line() {
        let mut covers = crate::Covers::default();
        covers.mask(&["text=</script><!-- é\n".into()]);
        let css = Some("p::after {\n content: '</script><!-- é' }".into());
        let mut settings = clickcast_model::settings::ContextSettings { css, ..Default::default() };
        settings.use_steady_defaults();
        let script =
            Seals::new(&Repeatable::new(&settings)).unwrap().script(Some(covers.all())).unwrap().to_lowercase();
        assert!(script.is_ascii());
        for forbidden in ["</script", "<!--", "\n"] {
            assert!(!script.contains(forbidden), "{forbidden}");
        }
    }
}
