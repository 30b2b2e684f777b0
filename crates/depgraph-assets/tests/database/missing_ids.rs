//! What asking for an id that is not there says.

use depgraph_assets::DatabaseBuilder;

use crate::game::Random;

#[test]
fn a_miss_names_the_first_id_that_differs_only_in_case() {
    let (random, mut hints) = (&mut Random(1), 0);
    // The other characters sort before, between and after the two cases.
    let word = |random: &mut Random| -> String {
        let letters = ['a', 'A', 'b', 'B', 'a', 'A', '/', '_', 'é'];
        (0..1 + random.below(5)).map(|_| *random.pick(&letters)).collect()
    };
    for size in 0..200 {
        let mut builder = DatabaseBuilder::new();
        (0..size).for_each(|_| _ = builder.asset(&word(random)));
        let database = builder.build().unwrap();
        for id in (0..100).map(|_| word(random)).filter(|id| database.get(id).is_none()) {
            let near = database.assets().find(|asset| asset.id().eq_ignore_ascii_case(&id));
            let hint = near.map(|asset| format!("; there is `{}`", asset.id())).unwrap_or_default();
            let message = database.find(&id).unwrap_err().to_string();
            assert_eq!(message, format!("no asset is named `{id}`{hint}"));
            hints += usize::from(near.is_some());
        }
    }
    assert!(hints > 1000, "{hints}");
}
