//! Which file an id means.

use depgraph_assets::{ErrorKind, Package, Variant};

use crate::{choice, database, packaged, preloaded};

#[test]
fn a_locale_falls_back_to_its_language_and_then_to_the_default() {
    let database = database("menu locale=de de; menu locale=de_CH swiss");
    for (locale, file) in [("de_CH", "swiss"), ("DE-ch", "swiss"), ("de_AT", "de"), ("dee", "menu")]
    {
        let entry = database.resolve("menu", &choice(&format!("locale={locale}"))).unwrap();
        assert_eq!((entry.id, entry.file), ("menu", file), "{locale}");
    }
}

#[test]
fn a_variant_has_its_own_dependencies_and_those_of_an_id_with_no_file() {
    let replaced = database("menu hard latin; menu locale=ja ja; ja hard kanji");
    assert_eq!(preloaded(&replaced, "menu", "locale=ja"), ["kanji", "ja"]);
    assert_eq!(packaged(&replaced, "menu", "locale=ja"), ["ja", "kanji"]);
    let common = database("#menu hard logo; #menu locale=ja ja; ja hard kanji");
    assert_eq!(preloaded(&common, "#menu", "locale=ja"), ["kanji", "logo", "ja"]);
}

#[test]
fn the_default_file_can_be_named_for_a_variant_that_would_fall_back_to_another() {
    let database = database("menu locale=pt_BR menu; menu locale=pt portugal");
    assert_eq!(preloaded(&database, "menu", "locale=pt_BR"), ["menu"]);
    assert_eq!(packaged(&database, "menu", "locale=pt_BR"), ["menu"]);
    assert_eq!(packaged(&database, "menu", "locale=pt_PT"), ["portugal"]);
}

#[test]
fn a_file_at_which_variants_loop_ships_when_the_key_that_closes_the_loop_is_open() {
    let database = database("a quality=hd b; b quality=hd c; b locale=de,quality=hd a");
    assert_eq!(preloaded(&database, "a", "locale=de,quality=hd"), ["b"]);
    assert!(packaged(&database, "a", "quality=hd").contains(&"b"));
}

#[test]
fn a_choice_that_no_file_suits_is_an_error_that_lists_what_there_is() {
    let database = database("game hard #menu; #menu locale=de de; #menu locale=en en");
    let message =
        "`#menu` has no default file and none for locale=fr; choose locale=de or locale=en";
    assert_eq!(database.preload("game", &choice("locale=fr")).unwrap_err().to_string(), message);
    let french = Package::new("fr").root("game").choose(choice("locale=fr"));
    let error = database.plan(&[french]).err().unwrap();
    assert_eq!(error.to_string(), format!("package `fr`: {message}"));
}

#[test]
fn a_variant_reads_back_as_it_was_written() {
    let variant = Variant::new().with("quality", " hd ").unwrap().with("locale", "de").unwrap();
    assert_eq!(variant.to_string(), "locale=de,quality=hd");
    assert_eq!(choice(" quality = hd, locale=de,"), variant);
    for bad in ["de", "=de", "locale=", "a=b=c", "locale=de,locale=fr"] {
        assert_eq!(bad.parse::<Variant>().unwrap_err().kind(), ErrorKind::Invalid, "{bad}");
    }
}
