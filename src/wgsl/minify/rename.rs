//! Chooses short names in an order that repeats from function to function and from shader to
//! shader, which is what deflate and its dictionary reward.

use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use pngine_wgsl::syntax::{Item, ItemKind, Role, Tree};

use super::Keep;
use crate::wgsl::explain::RESULT_MEMBERS;

/// Letters that WGSL's own words use most come first, since they have the shortest codes.
const LETTERS: &[u8; 52] = b"etrnaiocfslvumpdxygbhwzkjqABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Where module-scope names come from.
#[derive(Clone, Copy)]
pub enum Globals {
    /// From the capital letters, so that every function's locals run alike.
    Apart,
    /// From the same letters as locals, so that fewer letters are in use.
    Shared,
}

/// The names that may be handed out, in order.
struct Pool<'a> {
    kept: HashSet<&'a str>,
    names: Vec<String>,
    tried: usize,
}

impl Pool<'_> {
    fn name(&mut self, index: usize) -> &str {
        while self.names.len() <= index {
            self.tried += 1;
            let digits = std::iter::successors(Some(self.tried), |rest| {
                Some((rest - 1) / LETTERS.len()).filter(|&rest| rest > 0)
            });
            let name: String = digits.map(|rest| char::from(LETTERS[(rest - 1) % LETTERS.len()])).collect();
            let is_taken = RESERVED_SET.contains(&name)
                || BUILTIN_IDENTIFIER_SET.contains(&name)
                || self.kept.contains(&*name);
            if !is_taken {
                self.names.push(name);
            }
        }
        &self.names[index]
    }
}

pub struct Names<'a> {
    tree: &'a Tree<'a>,
    pool: Pool<'a>,
    /// The index in the pool of each declaration, by its token.
    declared: HashMap<usize, usize>,
    members: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    /// Names the module-scope declarations and the members of `items`.
    pub fn new(tree: &'a Tree<'a>, items: &[&Item], keep: &Keep<'a>, globals: Globals) -> Self {
        let mut pool = Pool { kept: keep.names.iter().copied().collect(), names: Vec::new(), tried: 0 };
        let first = match globals {
            Globals::Apart => {
                (0..).find(|&index| !pool.name(index).starts_with(char::is_lowercase)).unwrap_or(0)
            }
            Globals::Shared => 0,
        };
        let renamed =
            items.iter().filter_map(|item| item.name).filter(|&at| !pool.kept.contains(tree.text(at)));
        let declared = renamed.zip(first..).collect();
        let mut names = Self { tree, pool, declared, members: HashMap::new() };
        names.name_members(items);
        names
    }

    /// Without types, a member's name must change in every struct alike, and one that could be a
    /// swizzle or belong to a built-in result must not change at all.
    fn name_members(&mut self, items: &[&Item]) {
        let tree = self.tree;
        let is_fixed = |pool: &Pool, name: &str| {
            let is_among = |letters: &str| name.len() <= 4 && name.chars().all(|c| letters.contains(c));
            is_among("xyzw") || is_among("rgba") || RESULT_MEMBERS.contains(&name) || pool.kept.contains(name)
        };
        let structs = items.iter().enumerate().filter(|(_, item)| matches!(item.kind, ItemKind::Struct(_)));
        let declared: Vec<_> = structs
            .flat_map(|(owner, item)| item.typed_names().iter().map(move |member| (owner, member.name)))
            .collect();
        let mut owners: HashMap<_, Vec<_>> = HashMap::new();
        let mut taken = HashSet::new();
        for &(owner, at) in &declared {
            owners.entry(tree.text(at)).or_default().push(owner);
            if is_fixed(&self.pool, tree.text(at)) {
                taken.insert((owner, tree.text(at).to_owned()));
            }
        }
        // For each struct, the first index that it has not used. Indices only grow, so none is reused.
        let mut next = vec![0; items.len()];
        for name in declared.into_iter().map(|(_, at)| tree.text(at)) {
            if is_fixed(&self.pool, name) {
                continue;
            }
            let Some(owners) = owners.remove(name) else { continue };
            let mut index = owners.iter().map(|&owner| next[owner]).max().unwrap_or(0);
            while owners.iter().any(|&owner| taken.contains(&(owner, self.pool.name(index).to_owned()))) {
                index += 1;
            }
            owners.into_iter().for_each(|owner| next[owner] = index + 1);
            self.members.insert(name, index);
        }
    }

    /// Names the locals among `tokens`, which are one item, avoiding the globals that it refers to.
    pub fn name_locals(&mut self, tokens: &[usize]) {
        let roles = &self.tree.roles;
        let referred = tokens.iter().filter_map(|&at| match roles[at] {
            Role::Refers(name) if roles[name] == Role::Global => self.declared.get(&name).copied(),
            _ => None,
        });
        let referred: HashSet<_> = referred.collect();
        let mut unused = (0..).filter(|index| !referred.contains(index));
        let mut free = Vec::new();
        for &at in tokens {
            if let Role::Local(in_scope) = roles[at] {
                free.extend(unused.by_ref().take((in_scope + 1).saturating_sub(free.len())));
                self.declared.insert(at, free[in_scope]);
            }
        }
    }

    /// The new text of the token at `at`.
    pub fn text(&mut self, at: usize) -> &str {
        let text = self.tree.text(at);
        let index = match self.tree.roles[at] {
            Role::Global | Role::Local(_) => self.declared.get(&at),
            Role::Refers(name) => self.declared.get(&name),
            Role::Member => self.members.get(text),
            Role::None | Role::Free => None,
        };
        match index {
            Some(&index) => self.pool.name(index),
            None => text,
        }
    }
}
