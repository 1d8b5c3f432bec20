//! A three-way merge of saved sign-ins, for browsers that share one file.

use std::{collections::BTreeSet, time::SystemTime};

use serde_json::Value;

use crate::storage::{Cookie, Item, OriginStorage, SESSION, StorageState};

/// A cookie, a localStorage item or a database.
trait Entry: Clone {
    fn has_key_of(&self, other: &Self) -> bool;
    fn has_value_of(&self, other: &Self) -> bool;
}

impl Entry for Cookie {
    fn has_key_of(&self, other: &Self) -> bool {
        (&self.name, &self.domain, &self.path, &self.partition_key)
            == (&other.name, &other.domain, &other.path, &other.partition_key)
    }

    /// Attributes do not count: browsers round and cap the expiry of a cookie that they are given.
    fn has_value_of(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Entry for Item {
    fn has_key_of(&self, other: &Self) -> bool {
        self.name == other.name
    }

    fn has_value_of(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Entry for Value {
    fn has_key_of(&self, other: &Self) -> bool {
        self["name"] == other["name"]
    }

    fn has_value_of(&self, other: &Self) -> bool {
        self == other
    }
}

fn find<'a, T: Entry>(entries: &'a [T], like: &T) -> Option<&'a T> {
    entries.iter().find(|entry| entry.has_key_of(like))
}

fn merge<T: Entry>(saved: &[T], before: &[T], now: &[T]) -> Vec<T> {
    let holds = |entries: &[T], entry: &T| find(entries, entry).is_some_and(|own| own.has_value_of(entry));
    let updated = saved.iter().filter_map(|theirs| match find(now, theirs) {
        Some(ours) if !holds(before, ours) || ours.has_value_of(theirs) => Some(ours),
        // A removal does not take a newer value that another browser has saved.
        None if holds(before, theirs) => None,
        _ => Some(theirs),
    });
    // What is unchanged here and absent there was removed by another browser, and stays removed.
    let added = now.iter().filter(|ours| find(saved, ours).is_none() && !holds(before, ours));
    updated.chain(added).cloned().collect()
}

impl StorageState {
    /// This state, with the changes that a browser made in going from `before` to `now`.
    #[must_use]
    pub fn with_changes(&self, before: &Self, now: &Self) -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let mut cookies = merge(&self.cookies, &before.cookies, &now.cookies);
        cookies.retain(|cookie| cookie.expires == SESSION || cookie.expires > time);

        let names: BTreeSet<_> = self.origins.iter().chain(&now.origins).map(|storage| &storage.origin).collect();
        let origins = names.into_iter().map(|origin| {
            let [saved, before, now] =
                [self, before, now].map(|state| state.origins.iter().find(|storage| storage.origin == *origin));
            let items = [saved, before, now].map(|storage| storage.map_or(&[][..], |own| &own.local_storage));
            let databases = [saved, before, now].map(|storage| storage.map_or(&[][..], |own| &own.indexed_db));
            OriginStorage {
                origin: origin.clone(),
                local_storage: merge(items[0], items[1], items[2]),
                indexed_db: merge(databases[0], databases[1], databases[2]),
                session_storage: Vec::new(),
            }
        });
        Self { cookies, origins: origins.filter(|storage| !storage.is_empty()).collect() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn items(values: &BTreeMap<u8, u32>) -> Vec<Item> {
        values.iter().map(|(name, value)| Item { name: name.to_string(), value: value.to_string() }).collect()
    }

    #[test]
    fn the_file_has_the_last_change_that_any_browser_made_to_each_item() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut expected = BTreeMap::from([(0, 0), (1, 0)]);
            let (mut browsers, mut file) = (vec![expected.clone(); 3], items(&expected));
            for value in 1..40 {
                let (browser, name) = (&mut browsers[random.usize(..3)], random.u8(..5));
                let before = items(browser);
                if random.bool() {
                    browser.insert(name, value);
                    expected.insert(name, value);
                } else if browser.remove(&name) == expected.get(&name).copied() {
                    expected.remove(&name);
                }
                file = merge(&file, &before, &items(browser));
                file.sort_by(|a, b| a.name.cmp(&b.name));
                assert_eq!(file, items(&expected), "seed {seed}");
            }
        }
    }
}
