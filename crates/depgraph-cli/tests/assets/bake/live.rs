//! A running game takes what `bake --watch` publishes.

use std::collections::BTreeMap;
use std::{fs, process::Child};

use depgraph_assets::{Handle, LoadState, Loader, TaskKind};

use super::{await_that, rule};
use crate::project::Project;

struct Game<'a> {
    project: &'a Project,
    loader: Loader,
    files: BTreeMap<String, String>,
    tasks: Vec<String>,
}

struct Watch(Child);

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl<'a> Game<'a> {
    fn start(project: &'a Project) -> (Self, Handle) {
        let mut loader = Loader::new();
        let model = loader.acquire("model.ref");
        (Self { project, loader, files: BTreeMap::new(), tasks: Vec::new() }, model)
    }

    fn frame(&mut self) {
        self.loader.mount_if_changed("project", self.project.path(".depgraph/live.db")).unwrap();
        while let Some(task) = self.loader.poll() {
            self.tasks.push(format!("{task:?}"));
            let (ticket, id) = (task.ticket, task.id().to_owned());
            if task.kind == TaskKind::Unload {
                self.files.remove(&id);
            } else {
                let text =
                    fs::read_to_string(self.project.path(task.file())).map_err(|it| it.to_string());
                self.loader
                    .finish(ticket, text.map(|text| _ = self.files.insert(id, text)))
                    .unwrap();
            }
        }
    }

    /// Plays until it has been given so many tasks as these, which must be those.
    #[track_caller]
    fn expect(&mut self, tasks: &[&str]) {
        let game = std::cell::RefCell::new(&mut *self);
        await_that(|| {
            game.borrow_mut().frame();
            game.borrow().tasks.len() >= tasks.len()
        });
        assert_eq!(std::mem::take(&mut self.tasks), tasks);
    }
}

#[test]
fn a_running_game_sees_each_finished_change_once() {
    let config =
        rule("image", "art/*.img", "baked/{stem}.tex", "! grep -q broken $1 && cat $1 >$2", "");
    let project = Project::new(
        &config,
        &[("model.ref", "hard art/skin.img\n"), ("art/skin.img", "red"), ("hat", "felt")],
    );
    let save = |path: &str, text: &str| {
        project.write("../saved", text);
        // Windows refuses while the bake is reading the file.
        await_that(|| fs::rename(project.path("../saved"), project.path(path)).is_ok());
    };
    let (mut game, model) = Game::start(&project);
    game.frame();
    assert_eq!(game.loader.progress(&model).unwrap().state, LoadState::Failed);
    let _watch = Watch(project.start("bake --watch"));
    game.expect(&["Load art/skin.img", "Load model.ref"]);

    save("art/skin.img", "green");
    game.expect(&["Reload art/skin.img", "Relink model.ref"]);
    assert_eq!(game.files["art/skin.img"], "green");

    save("art/skin.img", "broken");
    await_that(|| !project.has("baked/skin.tex"));
    save("model.ref", "hard art/skin.img\nhard hat\nhard later/boots\n");
    game.expect(&["Load hat", "Reload model.ref"]);
    let (mut second, _model) = Game::start(&project);
    second.frame();
    assert_eq!((&game.files["art/skin.img"][..], &second.files), ("green", &game.files));

    project.write("later/boots", "leather");
    game.expect(&["Load later/boots", "Relink model.ref"]);
    save("model.ref", "hard art/skin.img\nhard later/boots\n");
    game.expect(&["Reload model.ref", "Unload hat"]);
    save("art/skin.img", "blue");
    game.expect(&["Reload art/skin.img", "Relink model.ref"]);
    assert_eq!(game.files["art/skin.img"], "blue");
}
