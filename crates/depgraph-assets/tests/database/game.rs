//! Small random games, as plain lists.

use std::panic::{AssertUnwindSafe, catch_unwind};

use depgraph_assets::{Database, DatabaseBuilder, EdgeKind, Variant};

/// Each key, with the values that files are made for and players choose.
const KEYS: [(&str, &[&str]); 2] =
    [("locale", &["de", "de_AT", "de_CH", "en"]), ("quality", &["hd", "sd"])];

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    pub fn partial_choice(&mut self) -> Variant {
        KEYS.iter().fold(Variant::new(), |choice, (key, values)| match self.below(2) {
            0 => choice,
            _ => choice.with(key, self.pick::<&str>(values)).unwrap(),
        })
    }
}

/// Every way to give the open keys a value, including one that no file is made for.
pub fn completions(partial: &Variant) -> Vec<Variant> {
    let open = KEYS.iter().filter(|(key, _)| partial.get(key).is_none());
    open.fold(vec![partial.clone()], |choices, (key, values)| {
        let with =
            |value| choices.iter().map(move |it: &Variant| it.clone().with(key, value).unwrap());
        values.iter().copied().chain(["other"]).flat_map(with).collect()
    })
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub id: String,
    pub file: Option<String>,
    /// Its size and digest.
    pub content: (u64, u64),
    pub is_root: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    pub variant: Variant,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Game {
    /// By id.
    pub assets: Vec<Resource>,
    pub links: Vec<Link>,
}

impl Game {
    pub fn any(random: &mut Random) -> Self {
        let resource = |number: usize| {
            let id = format!("a{number:02}");
            let (file, content) = match random.below(10) {
                0 => (None, (0, 0)),
                1 => (Some("atlas".to_owned()), (7, 7)),
                2 => (Some(format!("baked/{}", 99 - number)), (number as u64, 1)),
                _ => (Some(id.clone()), (number as u64, 1)),
            };
            Resource { id, file, content, is_root: number == 0 || random.below(6) == 0 }
        };
        let mut game = Self { assets: (0..14).map(resource).collect(), links: Vec::new() };
        game.assets.truncate(2 + random.below(13));
        (0..random.below(4 * game.assets.len())).for_each(|_| game.add_link(random));
        game
    }

    pub fn without_variant_loops(random: &mut Random) -> Self {
        Self::any(random).unlooped()
    }

    /// The next build.
    pub fn edited(&self, random: &mut Random) -> Self {
        let mut next = self.clone();
        next.links.retain(|_| random.below(6) > 0);
        (0..3).for_each(|_| next.add_link(random));
        for asset in next.assets.iter_mut().filter(|it| it.file.as_ref() == Some(&it.id)) {
            asset.content.0 += u64::from(random.below(8) == 0);
            asset.content.1 += u64::from(random.below(8) == 0);
            asset.is_root ^= random.below(20) == 0;
        }
        next.unlooped()
    }

    pub fn build(&self) -> Database {
        let mut builder = DatabaseBuilder::new();
        for Resource { id, file, content, is_root } in &self.assets {
            let asset = builder.asset(id).bytes(content.0).digest(content.1);
            let asset = if let Some(file) = file { asset.file(file) } else { asset.no_file() };
            if *is_root {
                asset.root();
            }
        }
        for link in &self.links {
            let [from, to] = [link.from, link.to].map(|end| &self.assets[end].id);
            match link.kind {
                EdgeKind::Variant => {
                    builder.variant(from, &link.variant, to).at("remaps", link.line)
                }
                kind => builder.edge(from, to, kind).at("", link.line),
            };
        }
        builder.build().unwrap()
    }

    pub fn roots(&self) -> Vec<usize> {
        (0..self.assets.len()).filter(|&asset| self.assets[asset].is_root).collect()
    }

    pub fn numbers(&self, ids: &[String]) -> Vec<usize> {
        (0..self.assets.len()).filter(|&asset| ids.contains(&self.assets[asset].id)).collect()
    }

    pub fn content(&self, file: &str) -> (u64, u64) {
        self.assets.iter().find(|asset| asset.file.as_deref() == Some(file)).unwrap().content
    }

    fn unlooped(mut self) -> Self {
        self.links.retain(|link| link.kind != EdgeKind::Variant || link.from < link.to);
        self
    }

    fn add_link(&mut self, random: &mut Random) {
        use EdgeKind::*;
        let [from, to] = [(); 2].map(|()| random.below(self.assets.len()));
        let kinds = [Hard, Hard, Hard, Soft, Inline, Source, Editor, Variant, Variant, Variant];
        let kind = *random.pick(&kinds);
        let variant = if kind == Variant { random.partial_choice() } else { Default::default() };
        if if kind == Variant { !variant.is_empty() } else { from != to } {
            self.links.push(Link { from, to, kind, variant, line: 1 + random.below(99) as u32 });
        }
    }
}

/// `check` says whether its game put the property to the test, and a tenth of them must.
pub fn for_each_game(
    draw: fn(&mut Random) -> Game,
    check: impl Fn(&Game, &Database, &mut Random) -> bool,
) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let first = number("DEPGRAPH_SEED");
    let cases = number("DEPGRAPH_CASES").unwrap_or(if first.is_some() { 1 } else { 1500 });
    let telling = (first.unwrap_or(0)..).take(cases as usize).filter(|&seed| {
        let mut random = Random(seed);
        let game = draw(&mut random);
        catch_unwind(AssertUnwindSafe(|| check(&game, &game.build(), &mut random))).unwrap_or_else(
            |_| panic!("DEPGRAPH_SEED={seed}: {}", crate::written(game.build().edges())),
        )
    });
    let telling = telling.count() as u64;
    assert!(telling >= cases / 10, "only {telling} of {cases} games tested the property");
}
