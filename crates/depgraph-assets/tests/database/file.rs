//! The file: saving, opening, and what is refused.

use std::fs;

use depgraph_assets::{Database, EdgeKind, ErrorKind, Package};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::game::{Game, Random, for_each_game};
use crate::{builder, choice, packaged, preloaded, written};

/// Written by the first release. It must never be made again.
const VERSION_1: &[u8] = include_bytes!("version-1.db");

const EDGES: &str = "#menu locale=en menu; #menu locale=de menü; game hard #menu; \
    game editor icon; game inline prefab; game soft song; prefab hard rock; rock source rock.psd";

fn sample() -> Database {
    let mut builder = builder(EDGES);
    builder.asset("rock").file("baked/rock.tex").bytes(5_000_000_000).digest(u64::MAX - 1);
    builder.edge("rock", "rock.psd", EdgeKind::Source).at("rock.meta", 12);
    builder.build().unwrap()
}

fn refusal(bytes: Vec<u8>) -> ErrorKind {
    Database::from_bytes(bytes).unwrap_err().kind()
}

#[test]
fn a_file_of_version_1_still_opens_with_all_that_it_held() {
    let database = Database::from_bytes(VERSION_1).unwrap();
    assert_eq!(written(database.edges()), EDGES);
    assert_eq!(format!("{:?}", Vec::from_iter(database.roots())), r#"["game"]"#);
    assert_eq!(preloaded(&database, "game", "locale=de"), ["menü", "baked/rock.tex", "game"]);
    let rock = database.find("rock").unwrap();
    assert_eq!((rock.bytes(), rock.digest()), (5_000_000_000, u64::MAX - 1));
    assert_eq!(written(rock.users()), "prefab hard rock");
    assert_eq!(rock.deps().map(|it| (it.file(), it.line())).next(), Some(("rock.meta", 12)));
}

#[test]
fn what_is_written_changes_only_with_the_version() {
    assert_eq!(sample().as_bytes(), VERSION_1);
}

#[test]
fn an_open_database_of_any_size_outlives_a_copy_over_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("assets.db");
    for padding in [1, 17 << 20] {
        let mut builder = builder(EDGES);
        builder.asset(&"x".repeat(padding));
        let built = builder.build().unwrap();
        built.save(&path).unwrap();
        let opened = Database::open(&path).unwrap();
        fs::write(&path, "shorter").unwrap();
        assert!(opened.as_bytes() == built.as_bytes());
        assert_eq!(packaged(&opened, "game", "locale=en"), ["game", "menu", "rock", "song"]);
    }
}

#[test]
#[allow(unsafe_code)]
fn a_mapped_database_outlives_the_file_that_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let [path, empty] = ["assets.db", "empty"].map(|name| folder.path().join(name));
    // SAFETY: nothing writes to a file while it is mapped.
    let map = |path| unsafe { Database::map(path) };
    sample().save(&path).unwrap();
    let mapped = map(&path).unwrap();
    builder("another").build().unwrap().save(&path).unwrap();
    assert_eq!(mapped.as_bytes(), VERSION_1);
    assert!(map(&path).unwrap().get("another").is_some());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    assert_eq!(map(&empty).unwrap_err().kind(), ErrorKind::Io);
    fs::write(&empty, "").unwrap();
    assert_eq!(map(&empty).unwrap_err(), Database::open(&empty).unwrap_err());
}

#[test]
fn a_fault_anywhere_in_a_large_file_is_found() {
    let mut builder = builder("game");
    for number in 0..100_000 {
        builder.asset(&number.to_string());
        builder.edge("game", &number.to_string(), EdgeKind::Soft);
    }
    let whole = builder.build().unwrap().as_bytes().to_vec();
    for place in (40..whole.len()).step_by(whole.len() / 50).chain([whole.len() - 1]) {
        let mut bytes = whole.clone();
        bytes[place] ^= 1;
        assert_eq!(refusal(bytes), ErrorKind::Damaged, "byte {place}");
    }
}

#[test]
fn any_order_of_assets_and_edges_gives_the_same_bytes() {
    for_each_game(Game::any, |game, database, random| {
        let mut shuffled = game.clone();
        random.shuffle(&mut shuffled.assets);
        random.shuffle(&mut shuffled.links);
        for end in shuffled.links.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]) {
            *end = shuffled.assets.iter().position(|it| it.id == game.assets[*end].id).unwrap();
        }
        assert_eq!(shuffled.build().as_bytes(), database.as_bytes());
        shuffled.links != game.links
    });
}

#[test]
fn every_truncation_and_an_added_byte_are_refused() {
    for length in 0..VERSION_1.len() {
        let error = Database::from_bytes(&VERSION_1[..length]).unwrap_err();
        assert!(error.to_string().contains(&format!("cut short at {length} bytes")), "{error}");
    }
    assert_eq!(refusal([VERSION_1, &[0]].concat()), ErrorKind::Damaged);
}

#[test]
fn every_flipped_bit_is_refused() {
    for bit in 0..8 * VERSION_1.len() {
        let mut bytes = VERSION_1.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let is_newer = (65..96).contains(&bit);
        assert_eq!(refusal(bytes), if is_newer { ErrorKind::Newer } else { ErrorKind::Damaged });
    }
}

#[test]
fn a_newer_version_says_so_whatever_follows_it() {
    let error = Database::from_bytes(b"DGASSETS\x03\0\0\0").unwrap_err();
    assert_eq!(error.to_string(), "the database is of version 3, and this release reads up to 2");
}

#[test]
fn what_cannot_be_opened_or_saved_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let [missing, foreign] = ["no/such.db", "level.json"].map(|name| folder.path().join(name));
    fs::write(&foreign, "{}").unwrap();
    for (error, path, kind) in [
        (Database::open(&missing).unwrap_err(), &*missing, ErrorKind::Io),
        (Database::open(&folder).unwrap_err(), folder.path(), ErrorKind::Io),
        (Database::open(&foreign).unwrap_err(), &foreign, ErrorKind::Damaged),
        (sample().save(&missing).unwrap_err(), &missing, ErrorKind::Io),
    ] {
        assert_eq!(error.kind(), kind);
        assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
    }
}

/// Changes a few words or bytes, and then makes the checksum right.
fn forged(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..1 + random.below(3) {
        let place = 12 + 4 * random.below(bytes.len() / 4 - 3);
        let small = random.below(16) as u32;
        let words = [small, small, small | 2 << 29, small | 7 << 29, u32::MAX >> 1, u32::MAX];
        bytes[place..place + 4].copy_from_slice(&random.pick(&words).to_le_bytes());
    }
    let checksum = xxh3_64_with_seed(&bytes[40..], xxh3_64(&bytes[..32]));
    bytes[32..40].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Returns a count, so that no answer is optimised away.
fn ask_everything(database: &Database, other: &Database) -> usize {
    let (variant, used) = (choice("locale=de"), database.used(database.roots()));
    let mut answers = database.cycles(|_| true).len();
    for asset in database.assets() {
        let edges = asset.deps().chain(asset.users());
        answers += edges.map(|edge| written([edge]).len() + edge.file().len()).sum::<usize>();
        answers += database.preload(asset.id(), &variant).map_or(0, |load| load.len());
        answers += usize::from(database.find(&asset.id().to_uppercase()).is_ok());
        answers += used.why(asset).map_or(0, |chain| chain.len());
    }
    let all = |name| Package::new(name).root("**");
    if let Ok(mut plan) = database.plan(&[all("a"), all("b").choose(variant.clone())]) {
        plan.share();
        answers += plan.packages.len();
    }
    let patches = [database.patch(other, &variant), other.patch(database, &variant)];
    answers + patches.iter().flatten().count()
}

#[test]
fn a_file_with_a_forged_checksum_is_refused_or_answers_without_a_panic() {
    for_each_game(Game::any, |_, database, random| {
        let forgeries = (0..10).map(|_| Database::from_bytes(forged(database.as_bytes(), random)));
        forgeries.flatten().map(|it| ask_everything(&it, database)).sum::<usize>() > 0
    });
}
