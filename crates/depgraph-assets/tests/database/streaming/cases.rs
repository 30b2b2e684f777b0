//! One named behaviour a test.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use depgraph_assets::{Database, LoadState, Loader, TaskKind};

use crate::{builder, choice};

/// Each asset's digest follows from its id, and from whether it is among the `edited`.
fn package(edges: &str, edited: &[&str]) -> Database {
    let mut builder = builder(edges);
    for asset in builder.build().unwrap().assets() {
        let digest =
            asset.id().bytes().fold(1_u64, |all, it| all.wrapping_mul(131) ^ u64::from(it));
        builder.asset(asset.id()).digest(digest + u64::from(edited.contains(&asset.id())));
    }
    builder.build().unwrap()
}

fn loader(edges: &str) -> Loader {
    let mut loader = Loader::new();
    loader.mount("base", package(edges, &[]));
    loader
}

/// Does every task at once. That of `broken` fails.
fn work_but(loader: &mut Loader, broken: &str) -> String {
    let mut done = Vec::new();
    while let Some(task) = loader.poll() {
        done.push(format!("{task:?}"));
        let (ticket, result) =
            (task.ticket, if task.id() == broken { Err("it is damaged".into()) } else { Ok(()) });
        if task.kind != TaskKind::Unload {
            loader.finish(ticket, result).unwrap();
        }
    }
    done.join(", ")
}

fn work(loader: &mut Loader) -> String {
    work_but(loader, "")
}

#[test]
fn the_next_level_touches_only_the_difference_whichever_call_comes_first() {
    let mut loader = loader("one hard rock; rock hard moss; two hard moss; two hard ice");
    let one = loader.acquire("one");
    assert_eq!(work(&mut loader), "Load moss, Load rock, Load one");
    drop(one);
    let two = loader.acquire("two");
    assert_eq!(work(&mut loader), "Unload one, Unload rock, Load ice, Load two");
    loader.set_label(&two, "the player").unwrap();
    assert_eq!(loader.why("moss")[0].to_string(), "the player: two -> moss");
    assert!(loader.why("rock").is_empty() && Loader::new().progress(&two).is_err());
}

#[test]
fn priorities_the_limit_progress_and_cancelling() {
    let mut loader = loader("far hard a; far hard b; near hard c");
    loader.set_limit(1);
    let (far, near) = (loader.acquire("far"), loader.acquire("near"));
    loader.set_priority(&near, 5).unwrap();
    let (first, ticket) = loader.poll().map(|it| (it.id().to_owned(), it.ticket)).unwrap();
    assert!(first == "c" && loader.poll().is_none());
    let finisher = loader.finisher();
    std::thread::spawn(move || finisher.finish(ticket, Ok(()))).join().unwrap();
    let progress = loader.progress(&near).unwrap();
    assert_eq!(
        (progress.state, progress.loaded_bytes, progress.total_bytes),
        (LoadState::Loading, 10, 20)
    );
    assert!(loader.finish(ticket, Ok(())).is_err());

    let ticket = loader.poll().filter(|it| it.id() == "near").unwrap().ticket;
    drop((near, far));
    assert_eq!(loader.poll().map(|it| (it.kind, it.ticket)), Some((TaskKind::Cancel, ticket)));
    assert!(loader.poll().is_none());
    loader.finish(ticket, Err("cancelled".into())).unwrap();
    assert_eq!((work(&mut loader), loader.bytes()), ("Unload c".into(), 0));
}

#[test]
fn a_failure_names_its_chain_and_can_be_tried_again() {
    let mut loader = loader("level hard tree; tree hard bark");
    let level = loader.acquire("level");
    assert_eq!(work_but(&mut loader, "bark"), "Load bark");
    assert_eq!(loader.progress(&level).unwrap().state, LoadState::Failed);
    assert_eq!(loader.error(&level).unwrap().to_string(), "level -> tree -> bark: it is damaged");
    loader.retry(&level).unwrap();
    assert_eq!(
        (work(&mut loader), loader.error(&level)),
        ("Load bark, Load tree, Load level".into(), None)
    );
}

#[test]
fn what_was_let_go_first_leaves_the_cache_first() {
    let mut loader = loader("a; b; c; d; e");
    loader.set_budget(Some(30));
    for id in ["b", "c", "a", "b"] {
        let _handle = loader.acquire(id);
        work(&mut loader);
    }
    assert_eq!(work(&mut loader), "");
    loader.mount("more", package("f", &[]));
    let _d = loader.acquire("d");
    assert_eq!(work(&mut loader), "Unload c, Load d");
    let _e = loader.acquire("e");
    assert_eq!(work(&mut loader), "Unload a, Load e");
    loader.set_budget(None);
    assert_eq!(work(&mut loader), "Unload b");
}

#[test]
fn a_prefetch_loads_the_soft_references_last() {
    let mut loader = loader("level hard chest; chest soft gem; gem hard glint; music");
    let _handles = [loader.prefetch("level"), loader.acquire("music")];
    assert_eq!(work(&mut loader), "Load music, Load glint, Load gem");
    assert_eq!(loader.why("glint")[0].to_string(), "the prefetch for level: gem -> glint");
}

#[test]
fn a_variant_reads_only_what_differs() {
    let mut loader =
        loader("game hard menu; game hard music; menu locale=de menu.de; menu.de hard umlauts");
    let _game = loader.acquire("game");
    work(&mut loader);
    loader.set_variant(choice("locale=de"));
    assert_eq!(work(&mut loader), "Load umlauts, Reload menu, Relink game");
    loader.set_variant(choice("locale=de_AT"));
    assert_eq!(work(&mut loader), "");
}

#[test]
fn a_patch_overrides_and_a_listener_hears_only_of_arrivals() {
    let edges = "level hard model; model hard image; level hard music";
    let (mut loader, heard) = (loader(edges), Arc::new(AtomicUsize::new(0)));
    let (model, _level, count) = (loader.acquire("model"), loader.acquire("level"), heard.clone());
    loader.on_arrival(&model, move || _ = count.fetch_add(1, Relaxed)).unwrap();
    assert_eq!(heard.load(Relaxed), 0);
    work(&mut loader);
    loader.mount("patch", package("music", &["music"]));
    assert_eq!((work(&mut loader), heard.load(Relaxed)), ("Reload music, Relink level".into(), 1));
    loader.mount("patch", package("music; image", &["music", "image"]));
    assert_eq!((work_but(&mut loader, "image"), heard.load(Relaxed)), ("Reload image".into(), 1));
    assert!(loader.progress(&model).is_ok_and(|it| it.is_usable && it.state == LoadState::Failed));
    loader.retry(&model).unwrap();
    assert_eq!(
        (work(&mut loader), heard.load(Relaxed)),
        ("Reload image, Relink model, Relink level".into(), 2)
    );
    loader.unmount("patch").unwrap();
    assert_eq!(work(&mut loader).matches("Reload").count(), 2);
    assert!(loader.unmount("patch").is_err());
}

#[test]
fn a_cycle_comes_reloads_and_leaves_together() {
    let edges = "a hard b; b hard a; b hard c";
    let mut loader = loader(edges);
    let a = loader.acquire("a");
    assert_eq!(work(&mut loader), "Load c, Load a, Load b");
    loader.mount("base", package(edges, &["b"]));
    assert_eq!(work(&mut loader), "Reload b, Relink a");
    drop(a);
    assert_eq!(work(&mut loader), "Unload b, Unload a, Unload c");
}

#[test]
fn a_long_chain_needs_no_stack() {
    let edges: String = (0..100_000).map(|it| format!("a{it} hard a{};", it + 1)).collect();
    let mut loader = loader(&edges);
    let first = loader.acquire("a0");
    assert_eq!(work(&mut loader).matches("Load").count(), 100_001);
    drop(first);
    assert_eq!(work(&mut loader).matches("Unload").count(), 100_001);
}
