//! The names that the text of the manual shows. `cargo doc` fails if one of these links is broken.
#![deny(rustdoc::broken_intra_doc_links)]

pub mod graph {
    //! Of `depgraph_core`:
    //!
    //! - [`Atom::feedback`], [`Atom::write_at`]
    //! - [`Context::borrow`], [`Context::get`], [`Context::get_mut`], [`Context::parts`],
    //!   [`Context::report`], [`Context::set`], [`Context::set_if_changed`],
    //!   [`Context::try_borrow`], [`Context::try_get`], [`Context::note_read`],
    //!   [`Context::note_write`], [`Context::add_fixed_step`], [`Context::add_loop`],
    //!   [`Context::advance`], [`Context::apply`], [`Context::atom`], [`Context::close_loop`],
    //!   [`Context::depend`], [`Context::external_atom`], [`Context::fail`], [`Context::join`],
    //!   [`Context::lock`], [`Context::node`], [`Context::parallel_for`], [`Context::period`],
    //!   [`Context::previous`], [`Context::queue`], [`Context::replay`], [`Context::set_caller`],
    //!   [`Context::set_subject`], [`Context::step`], [`Context::ticks`], [`Context::unchanged`],
    //!   [`Context::undepend`], [`Context::unlock`], [`Context::worker`], [`Context::world`]
    //! - [`Datum::field`]
    //! - [`Error::kind`], [`Error::message`], [`Error::nodes`], [`Error::problems`]
    //! - [`Finding::data`], [`Finding::fix`], [`Finding::kind`], [`Finding::message`],
    //!   [`Finding::nodes`]
    //! - [`Graph::add_fixed_step`], [`Graph::add_loop`], [`Graph::advance`], [`Graph::apply`],
    //!   [`Graph::atom`], [`Graph::attach`], [`Graph::begin`], [`Graph::close_loop`],
    //!   [`Graph::compact`], [`Graph::contains`], [`Graph::depend`], [`Graph::end`],
    //!   [`Graph::external_atom`], [`Graph::get`], [`Graph::get_mut`], [`Graph::join`],
    //!   [`Graph::lock`], [`Graph::mark_changed`], [`Graph::name`], [`Graph::node`],
    //!   [`Graph::order`], [`Graph::previous`], [`Graph::pull`], [`Graph::pull_rest`],
    //!   [`Graph::replay`], [`Graph::run`], [`Graph::run_with`], [`Graph::set`],
    //!   [`Graph::set_caller`], [`Graph::set_if_changed`], [`Graph::set_job_system`],
    //!   [`Graph::set_subject`], [`Graph::ticks`], [`Graph::undepend`], [`Graph::unlock`],
    //!   [`Graph::unneeded`], [`Graph::unsettled`], [`Graph::workers`], [`Graph::findings`],
    //!   [`Graph::set_history`], [`Graph::set_profiler`], [`Graph::set_shuffle`], [`Graph::why`],
    //!   [`Graph::why_after`]
    //! - [`Job::run`]
    //! - [`NodeBuilder::cost`], [`NodeBuilder::group`], [`NodeBuilder::modifies`],
    //!   [`NodeBuilder::on_change`], [`NodeBuilder::pinned`], [`NodeBuilder::reads`],
    //!   [`NodeBuilder::try_add`], [`NodeBuilder::writes`], [`NodeBuilder::writes_late`]
    //! - [`Part::feedback`], [`Part::read`], [`Part::subject`], [`Part::write_at`]
    //! - [`Ticks::fraction`], [`Ticks::period`]
    //! - [`Why::nodes`]
    //! - [`JobSystem::now`], [`JobSystem::offer`], [`JobSystem::wait`], [`JobSystem::workers`]
    //! - [`Profiler::begin`], [`Profiler::end`]

    pub use depgraph_core::{
        Atom, Context, Datum, Error, Finding, Graph, Job, JobSystem, Mut, NodeBuilder, Part, Pool,
        Profiler, Rayon, Ticks, Why,
    };
}

pub mod scene_gltf {
    //! Of `depgraph_scene::gltf`:
    //!
    //! - [`Clip::duration`], [`Clip::name`], [`Clip::sample`], [`Clip::sample_each`]
    //! - [`Error::kind`]
    //! - [`Model::from_bytes`], [`Model::open`]

    pub use depgraph_scene::gltf::{Clip, Error, Model};
}

pub mod scene {
    //! Of `depgraph_scene`:
    //!
    //! - [`Keep::World`], [`Keep::WorldWithoutShear`]
    //! - [`Visibility::Hidden`], [`Visibility::Inherited`], [`Visibility::Visible`]
    //! - [`Cells::rows`]
    //! - [`CleanScene::origin`], [`CleanScene::state`], [`CleanScene::subtree_bounds`],
    //!   [`CleanScene::world_bounds`], [`CleanScene::changes`], [`CleanScene::export_3x4`],
    //!   [`CleanScene::export_4x4`], [`CleanScene::world`]
    //! - [`CopyFrom::position`], [`CopyFrom::priority`], [`CopyFrom::rotation`],
    //!   [`CopyFrom::scale`], [`CopyFrom::world`]
    //! - [`Draw::node`], [`Draw::state`], [`Draw::world`]
    //! - [`Follow::half_life`], [`Follow::local_offset`], [`Follow::max_speed`],
    //!   [`Follow::offset`], [`Follow::priority`]
    //! - [`Frustum::from_matrix`]
    //! - [`Grid::with_plane`], [`Grid::cell_at`], [`Grid::cell_box`], [`Grid::contains`],
    //!   [`Grid::in_box`], [`Grid::in_frustum`], [`Grid::in_radius`], [`Grid::with_margin`],
    //!   [`Grid::neighbours`]
    //! - [`LookAt::forward`], [`LookAt::priority`], [`LookAt::up`]
    //! - [`PartsGuard::children`], [`PartsGuard::contains`], [`PartsGuard::export_3x4`],
    //!   [`PartsGuard::export_4x4`], [`PartsGuard::local`], [`PartsGuard::orientation`],
    //!   [`PartsGuard::origin`], [`PartsGuard::parent_world`], [`PartsGuard::position`],
    //!   [`PartsGuard::rotation`], [`PartsGuard::scale`], [`PartsGuard::set_locals`],
    //!   [`PartsGuard::set_world`], [`PartsGuard::subject`], [`PartsGuard::translation`],
    //!   [`PartsGuard::user`], [`PartsGuard::world`]
    //! - [`Scene::checkpoint`], [`Scene::clean_some`], [`Scene::world`],
    //!   [`Scene::worlds_computed`], [`Scene::begin_tick`], [`Scene::set_interpolated`],
    //!   [`Scene::teleport`], [`Scene::set_bounds`], [`Scene::children`], [`Scene::contains`],
    //!   [`Scene::local`], [`Scene::nodes`], [`Scene::rotation`], [`Scene::scale`],
    //!   [`Scene::set_job_system`], [`Scene::translation`], [`Scene::user`],
    //!   [`Scene::set_delta_time`], [`Scene::despawn`], [`Scene::instantiate`],
    //!   [`Scene::despawn_keeping_children`], [`Scene::set_parent`], [`Scene::set_parent_keeping`],
    //!   [`Scene::name`], [`Scene::set_name`], [`Scene::origin`], [`Scene::set_origin`],
    //!   [`Scene::set_layers`], [`Scene::set_user_state`], [`Scene::set_visibility`],
    //!   [`Scene::state`], [`Scene::set_switch`], [`Scene::set_locals`], [`Scene::set_rotations`],
    //!   [`Scene::set_scales`], [`Scene::set_translations`], [`Scene::set_locals_with`],
    //!   [`Scene::set_world`], [`Scene::set_worlds`], [`Scene::track`]
    //! - [`SceneGuard::despawn`], [`SceneGuard::despawn_keeping_children`],
    //!   [`SceneGuard::set_fixed_step`], [`SceneGuard::set_parent`],
    //!   [`SceneGuard::set_parent_keeping`]
    //! - [`SceneQueue::despawn`], [`SceneQueue::despawn_keeping_children`], [`SceneQueue::edit`],
    //!   [`SceneQueue::set_parent`], [`SceneQueue::set_parent_keeping`], [`SceneQueue::teleport`]
    //! - [`Transform::rotation`], [`Transform::scale`], [`Transform::translation`],
    //!   [`Transform::from_matrix`]
    //! - [`View::eye`], [`View::fraction`], [`View::frustum`], [`View::hysteresis`],
    //!   [`View::layers`], [`View::origin`]
    //! - [`ViewedScene::cull`], [`ViewedScene::export_3x4`], [`ViewedScene::export_4x4`],
    //!   [`ViewedScene::world`]
    //! - [`SceneParts::local`], [`SceneParts::orientation`], [`SceneParts::parent_world`],
    //!   [`SceneParts::position`], [`SceneParts::rotation`], [`SceneParts::scale`],
    //!   [`SceneParts::subtree`], [`SceneParts::translation`], [`SceneParts::world`]

    pub use depgraph_scene::{
        Cells, CleanScene, CopyFrom, Draw, Follow, Frustum, Grid, Keep, LookAt, PartsGuard, Scene,
        SceneGuard, SceneParts, SceneQueue, Template, Transform, View, ViewedScene, Viewer,
        Visibility,
    };
}

pub mod assets {
    //! Of `depgraph_assets`:
    //!
    //! - [`Asset::bytes`], [`Asset::deps`], [`Asset::file`], [`Asset::id`], [`Asset::users`]
    //! - [`Database::as_bytes`], [`Database::edges`], [`Database::find`], [`Database::from_bytes`],
    //!   [`Database::get`], [`Database::matching`], [`Database::open`], [`Database::roots`],
    //!   [`Database::save`], [`Database::cycles`], [`Database::hard_cycles`], [`Database::patch`],
    //!   [`Database::plan`], [`Database::preload`], [`Database::resolve`], [`Database::shipped`],
    //!   [`Database::used`]
    //! - [`DatabaseBuilder::pattern`], [`DatabaseBuilder::variant`]
    //! - [`Error::kind`]
    //! - [`Plan::packages`], [`Plan::overlaps`], [`Plan::share`]
    //! - [`Reach::cause`], [`Reach::contains`], [`Reach::roots`], [`Reach::why`]

    pub use depgraph_assets::{Asset, Database, DatabaseBuilder, Error, Plan, Reach};
}

pub mod capture {
    //! Of `depgraph_capture`:
    //!
    //! - [`Error::kind`]

    pub use depgraph_capture::{
        Error, from_bytes, open, save, to_bytes, to_dot, to_page, to_trace,
    };
}

pub mod pipeline_bake {
    //! Of `depgraph_pipeline::bake`:
    //!
    //! - [`Call::depend`], [`Call::log`], [`Call::out_dir`], [`Call::outputs`], [`Call::path`],
    //!   [`Call::read`], [`Call::report`], [`Call::sources`], [`Call::variant`]
    //! - [`Rule::command`], [`Rule::depfile`], [`Rule::gather`], [`Rule::local`],
    //!   [`Rule::out_dir`], [`Rule::output`], [`Rule::report`], [`Rule::scan`], [`Rule::source`],
    //!   [`Rule::timeout`], [`Rule::variant`]

    pub use depgraph_pipeline::bake::{Call, Options, Rule};
}

pub mod pipeline_scanner {
    //! Of `depgraph_pipeline::scanner`:
    //!
    //! - [`Scanner::name`], [`Scanner::reads`], [`Scanner::scan`]

    pub use depgraph_pipeline::scanner::Scanner;
}

pub mod pipeline {
    //! Of `depgraph_pipeline`:
    //!
    //! - [`Error::kind`]
    //! - [`Project::folder`], [`Project::open`], [`Project::packages`], [`Project::scan`]
    //! - [`Scan::unused`], [`Scan::check`], [`Scan::problems`], [`Scan::find`], [`Scan::roots`],
    //!   [`Scan::init`], [`Scan::plan`], [`Scan::preload`]

    pub use depgraph_pipeline::{Error, Project, Scan};
}
