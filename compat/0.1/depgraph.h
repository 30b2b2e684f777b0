// The declarations of this release, with no comments.
#ifndef DEPGRAPH_H
#define DEPGRAPH_H
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef int32_t dg_status;
#define DG_ABI_VERSION 1
#define DG_OK 0
#define DG_ERROR_INVALID 1
#define DG_ERROR_BUSY 2
#define DG_ERROR_STALE 3
#define DG_ERROR_FOREIGN 4
#define DG_ERROR_CYCLE 5
#define DG_ERROR_MISSING 6
#define DG_ERROR_ACCESS 7
#define DG_ERROR_LIMIT 8
#define DG_ERROR_FAILED 9
#define DG_ERROR_FRAME 10
#define DG_ERROR_IO 11
#define DG_ERROR_FORMAT 12
#define DG_ERROR_INTERNAL 13
#define DG_ERROR_NOT_FOUND 14
#define DG_ERROR_NEWER 15
uint32_t dg_abi_version(void);
typedef struct dg_string {
    const char *data;
    size_t length;
} dg_string;
dg_string dg_status_name(dg_status status);
typedef struct dg_node {
    uint64_t bits;
} dg_node;
typedef struct dg_atom {
    uint64_t bits;
} dg_atom;
typedef struct dg_attached {
    uint64_t bits;
} dg_attached;
typedef struct dg_scene_node {
    uint64_t bits;
} dg_scene_node;
typedef struct dg_transform {
    float translation[3];
    float rotation[4];
    float scale[3];
} dg_transform;
typedef void (*dg_release)(void *user);
typedef struct dg_graph dg_graph;
typedef struct dg_graph_desc {
    size_t size;
    void *user;
} dg_graph_desc;
typedef struct dg_ticks {
    size_t size;
    uint64_t period_ns;
    uint64_t total;
    uint32_t in_frame;
    float fraction;
} dg_ticks;
dg_status dg_graph_create(const dg_graph_desc *desc, dg_graph **graph);
dg_status dg_graph_destroy(dg_graph *graph);
size_t dg_graph_error(dg_graph *graph, char *buffer, size_t capacity);
dg_status dg_graph_error_nodes(dg_graph *graph,
                               dg_node *nodes,
                               size_t capacity,
                               size_t stride,
                               size_t *count);
dg_status dg_graph_run(dg_graph *graph);
dg_status dg_graph_begin(dg_graph *graph);
dg_status dg_graph_pull(dg_graph *graph,
                        const dg_node *targets,
                        size_t count,
                        size_t stride);
dg_status dg_graph_pull_rest(dg_graph *graph);
dg_status dg_graph_end(dg_graph *graph);
dg_status dg_graph_compact(dg_graph *graph);
dg_status dg_graph_order(dg_graph *graph,
                         char *buffer,
                         size_t capacity,
                         size_t *length);
dg_status dg_graph_order_nodes(dg_graph *graph,
                               dg_node *nodes,
                               size_t capacity,
                               size_t stride,
                               size_t *count);
dg_status dg_graph_is_in_frame(dg_graph *graph, uint32_t *is_in_frame);
dg_status dg_graph_unneeded(dg_graph *graph,
                            const dg_node *targets,
                            size_t target_count,
                            size_t target_stride,
                            dg_node *nodes,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_graph_unsettled(dg_graph *graph,
                             dg_node *loops,
                             size_t capacity,
                             size_t stride,
                             size_t *count);
dg_status dg_graph_ticks(dg_graph *graph, dg_node step, dg_ticks *ticks);
dg_status dg_graph_name(dg_graph *graph,
                        dg_node node,
                        char *buffer,
                        size_t capacity,
                        size_t *length);
dg_status dg_graph_mark_changed(dg_graph *graph, dg_atom atom);
typedef struct dg_scene dg_scene;
dg_status dg_graph_attach(dg_graph *graph,
                          dg_string name,
                          dg_scene *scene,
                          dg_attached *attached);
dg_status dg_graph_detach(dg_graph *graph, dg_attached attached);
#define DG_ACCESS_READ 0
#define DG_ACCESS_WRITE 1
#define DG_ACCESS_FEEDBACK 2
#define DG_ACCESS_SUBJECT 3
#define DG_PART_WHOLE 0
#define DG_PART_TRANSLATION 1
#define DG_PART_ROTATION 2
#define DG_PART_SCALE 3
#define DG_PART_LOCAL 4
#define DG_PART_SUBTREE 5
#define DG_PART_PARENT_WORLD 6
#define DG_PART_POSITION 7
#define DG_PART_ORIENTATION 8
#define DG_PART_WORLD 9
typedef struct dg_access {
    uint32_t mode;
    int32_t priority;
    dg_atom atom;
    dg_attached attached;
    dg_scene_node node;
    uint32_t part;
} dg_access;
typedef struct dg_context dg_context;
typedef dg_status (*dg_callback)(dg_context *context, void *user);
#define DG_NODE_ON_CHANGE 1
#define DG_NODE_PINNED 2
typedef struct dg_node_desc {
    size_t size;
    dg_string name;
    dg_callback run;
    void *user;
    dg_release release;
    uint32_t flags;
    uint32_t cost_ns;
    dg_node group;
    const dg_node *depends_on;
    size_t depends_on_count;
    size_t depends_on_stride;
    const dg_access *accesses;
    size_t access_count;
    size_t access_stride;
} dg_node_desc;
typedef struct dg_previous_desc {
    size_t size;
    dg_atom atom;
    dg_status (*copy)(void *user);
    void *user;
    dg_release release;
} dg_previous_desc;
#define DG_EDIT_DEPEND 1
#define DG_EDIT_UNDEPEND 2
#define DG_EDIT_DEPEND_FEEDBACK 3
#define DG_EDIT_UNDEPEND_FEEDBACK 4
#define DG_EDIT_SET_CALLER 5
#define DG_EDIT_JOIN 6
#define DG_EDIT_DECLARE 7
#define DG_EDIT_UNDECLARE 8
#define DG_EDIT_REMOVE_ATOM 9
#define DG_EDIT_REMOVE 10
#define DG_EDIT_MARK_DIRTY 11
#define DG_EDIT_LOCK 12
#define DG_EDIT_UNLOCK 13
#define DG_EDIT_ADVANCE 14
#define DG_EDIT_REPLAY 15
#define DG_EDIT_SET_SUBJECT 16
typedef struct dg_edit {
    uint32_t kind;
    dg_node node;
    dg_node other;
    dg_access access;
    uint64_t amount;
} dg_edit;
dg_status dg_graph_add(dg_graph *graph,
                       const dg_node_desc *desc,
                       dg_node *node);
dg_status dg_graph_add_atom(dg_graph *graph,
                            dg_string name,
                            dg_atom *atom);
dg_status dg_graph_previous(dg_graph *graph,
                            const dg_previous_desc *desc,
                            dg_atom *atom);
dg_status dg_graph_add_loop(dg_graph *graph,
                            dg_string name,
                            uint32_t limit,
                            dg_node *group);
dg_status dg_graph_close_loop(dg_graph *graph,
                              dg_string name,
                              dg_node node,
                              dg_node on,
                              uint32_t limit,
                              dg_node *group);
dg_status dg_graph_add_fixed_step(dg_graph *graph,
                                  dg_string name,
                                  uint64_t period_ns,
                                  uint32_t cap,
                                  dg_node *group);
dg_status dg_graph_depend(dg_graph *graph, dg_node node, dg_node on);
dg_status dg_graph_undepend(dg_graph *graph, dg_node node, dg_node on);
dg_status dg_graph_depend_feedback(dg_graph *graph,
                                   dg_node node,
                                   dg_node on);
dg_status dg_graph_undepend_feedback(dg_graph *graph,
                                     dg_node node,
                                     dg_node on);
dg_status dg_graph_set_caller(dg_graph *graph,
                              dg_node node,
                              dg_node caller);
dg_status dg_graph_join(dg_graph *graph, dg_node node, dg_node group);
dg_status dg_graph_declare(dg_graph *graph,
                           dg_node node,
                           dg_access access);
dg_status dg_graph_undeclare(dg_graph *graph,
                             dg_node node,
                             dg_access access);
dg_status dg_graph_remove_atom(dg_graph *graph, dg_atom atom);
dg_status dg_graph_remove(dg_graph *graph, dg_node node);
dg_status dg_graph_mark_dirty(dg_graph *graph, dg_node node);
dg_status dg_graph_lock(dg_graph *graph, dg_node node);
dg_status dg_graph_unlock(dg_graph *graph, dg_node node);
dg_status dg_graph_advance(dg_graph *graph, dg_node step, uint64_t time_ns);
dg_status dg_graph_replay(dg_graph *graph, dg_node step, uint32_t ticks);
dg_status dg_graph_apply(dg_graph *graph,
                         const dg_edit *edits,
                         size_t count,
                         size_t stride);
#define DG_STORE_UNTOUCHED 0
#define DG_STORE_SAME 1
#define DG_STORE_CHANGED 2
typedef dg_status (*dg_piece)(void *user, size_t begin, size_t end, uint32_t worker);
size_t dg_context_error(dg_context *context, char *buffer, size_t capacity);
dg_node dg_context_node(dg_context *context);
uint32_t dg_context_worker(dg_context *context);
void *dg_context_graph_user(dg_context *context);
dg_status dg_context_unchanged(dg_context *context);
dg_status dg_context_report(dg_context *context, dg_atom atom, uint32_t store);
dg_status dg_context_fail(dg_context *context, dg_string reason);
dg_status dg_context_parallel_for(dg_context *context,
                                  size_t count,
                                  size_t grain,
                                  dg_piece piece,
                                  void *user);
dg_node dg_context_step(dg_context *context);
dg_status dg_context_ticks(dg_context *context, dg_node step, dg_ticks *ticks);
dg_status dg_context_scene(dg_context *context,
                           dg_attached attached,
                           dg_scene **scene);
dg_status dg_context_add(dg_context *context,
                         const dg_node_desc *desc,
                         dg_node *node);
dg_status dg_context_add_atom(dg_context *context, dg_string name, dg_atom *atom);
dg_status dg_context_previous(dg_context *context,
                              const dg_previous_desc *desc,
                              dg_atom *atom);
dg_status dg_context_add_loop(dg_context *context,
                              dg_string name,
                              uint32_t limit,
                              dg_node *group);
dg_status dg_context_close_loop(dg_context *context,
                                dg_string name,
                                dg_node node,
                                dg_node on,
                                uint32_t limit,
                                dg_node *group);
dg_status dg_context_add_fixed_step(dg_context *context,
                                    dg_string name,
                                    uint64_t period_ns,
                                    uint32_t cap,
                                    dg_node *group);
dg_status dg_context_depend(dg_context *context, dg_node node, dg_node on);
dg_status dg_context_undepend(dg_context *context, dg_node node, dg_node on);
dg_status dg_context_depend_feedback(dg_context *context,
                                     dg_node node,
                                     dg_node on);
dg_status dg_context_undepend_feedback(dg_context *context,
                                       dg_node node,
                                       dg_node on);
dg_status dg_context_set_caller(dg_context *context, dg_node node, dg_node caller);
dg_status dg_context_join(dg_context *context, dg_node node, dg_node group);
dg_status dg_context_declare(dg_context *context, dg_node node, dg_access access);
dg_status dg_context_undeclare(dg_context *context,
                               dg_node node,
                               dg_access access);
dg_status dg_context_remove_atom(dg_context *context, dg_atom atom);
dg_status dg_context_remove(dg_context *context, dg_node node);
dg_status dg_context_mark_dirty(dg_context *context, dg_node node);
dg_status dg_context_lock(dg_context *context, dg_node node);
dg_status dg_context_unlock(dg_context *context, dg_node node);
dg_status dg_context_advance(dg_context *context, dg_node step, uint64_t time_ns);
dg_status dg_context_replay(dg_context *context, dg_node step, uint32_t ticks);
dg_status dg_context_apply(dg_context *context,
                           const dg_edit *edits,
                           size_t count,
                           size_t stride);
typedef dg_status (*dg_scene_edit)(dg_scene *scene, void *user);
dg_status dg_context_scene_spawn(dg_context *context,
                                 dg_attached attached,
                                 dg_scene_node parent,
                                 const dg_transform *local,
                                 dg_scene_node *node);
dg_status dg_context_scene_despawn(dg_context *context,
                                   dg_attached attached,
                                   dg_scene_node node);
dg_status dg_context_scene_set_parent(dg_context *context,
                                      dg_attached attached,
                                      dg_scene_node node,
                                      dg_scene_node parent,
                                      uint32_t keep);
dg_status dg_context_scene_despawn_keeping_children(dg_context *context,
                                                    dg_attached attached,
                                                    dg_scene_node node,
                                                    uint32_t keep);
dg_status dg_context_scene_teleport(dg_context *context,
                                    dg_attached attached,
                                    dg_scene_node node);
dg_status dg_context_scene_edit(dg_context *context,
                                dg_attached attached,
                                dg_scene_edit edit,
                                void *user,
                                dg_release release);
dg_status dg_scene_fail(dg_scene *scene, dg_string reason);
typedef struct dg_job dg_job;
typedef struct dg_pool dg_pool;
typedef struct dg_job_system {
    size_t size;
    size_t workers;
    void *user;
    void (*offer)(void *user, dg_job *job);
    void (*wait)(void *user);
    uint64_t (*now)(void *user);
} dg_job_system;
void dg_job_run(dg_job *job);
void dg_job_discard(dg_job *job);
dg_status dg_graph_set_job_system(dg_graph *graph,
                                  const dg_job_system *job_system);
dg_status dg_scene_set_job_system(dg_scene *scene,
                                  const dg_job_system *job_system);
dg_status dg_graph_workers(dg_graph *graph, size_t *workers);
dg_status dg_pool_create(size_t workers, dg_pool **pool);
dg_status dg_pool_destroy(dg_pool *pool);
dg_status dg_graph_set_pool(dg_graph *graph, dg_pool *pool);
dg_status dg_scene_set_pool(dg_scene *scene, dg_pool *pool);
#define DG_NO_PARENT 4294967295
typedef struct dg_template {
    size_t size;
    size_t count;
    const uint32_t *parents;
    size_t parent_stride;
    const dg_transform *locals;
    size_t local_stride;
} dg_template;
#define DG_KEEP_LOCAL 0
#define DG_KEEP_WORLD 1
#define DG_KEEP_WORLD_WITHOUT_SHEAR 2
#define DG_INSTRUCTION_SET_SCALAR 1
#define DG_INSTRUCTION_SET_SSE2 2
#define DG_INSTRUCTION_SET_AVX2 3
#define DG_INSTRUCTION_SET_NEON 4
#define DG_INSTRUCTION_SET_SIMD128 5
dg_status dg_scene_create(dg_scene **scene);
dg_status dg_scene_destroy(dg_scene *scene);
size_t dg_scene_error(dg_scene *scene, char *buffer, size_t capacity);
dg_status dg_scene_error_nodes(dg_scene *scene,
                               dg_node *nodes,
                               size_t capacity,
                               size_t stride,
                               size_t *count);
dg_status dg_scene_spawn(dg_scene *scene,
                         dg_scene_node parent,
                         const dg_transform *local,
                         dg_scene_node *node);
dg_status dg_scene_instantiate(dg_scene *scene,
                               const dg_template *source,
                               dg_scene_node parent,
                               dg_scene_node *nodes,
                               size_t capacity,
                               size_t stride);
dg_status dg_scene_despawn(dg_scene *scene, dg_scene_node node);
dg_status dg_scene_despawn_keeping_children(dg_scene *scene,
                                            dg_scene_node node,
                                            uint32_t keep);
dg_status dg_scene_set_parent(dg_scene *scene,
                              dg_scene_node node,
                              dg_scene_node parent,
                              uint32_t keep);
dg_status dg_scene_parent(dg_scene *scene,
                          dg_scene_node node,
                          dg_scene_node *parent);
dg_status dg_scene_children(dg_scene *scene,
                            dg_scene_node parent,
                            dg_scene_node *children,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_scene_nodes(dg_scene *scene,
                         dg_scene_node *nodes,
                         size_t capacity,
                         size_t stride,
                         size_t *count);
dg_status dg_scene_set_user(dg_scene *scene,
                            dg_scene_node node,
                            uint64_t value);
dg_status dg_scene_user(dg_scene *scene, dg_scene_node node, uint64_t *value);
dg_status dg_scene_set_name(dg_scene *scene,
                            dg_scene_node node,
                            dg_string name);
dg_status dg_scene_name(dg_scene *scene,
                        dg_scene_node node,
                        char *buffer,
                        size_t capacity,
                        size_t *length);
dg_status dg_scene_instruction_set(dg_scene *scene, uint32_t *set);
dg_status dg_scene_set_instruction_set(dg_scene *scene, uint32_t set);
dg_string dg_instruction_set_name(uint32_t set);
typedef struct dg_tracker dg_tracker;
typedef struct dg_changes {
    size_t size;
    const dg_scene_node *changed;
    size_t changed_count;
    const dg_scene_node *despawned;
    size_t despawned_count;
} dg_changes;
dg_status dg_transform_from_matrix(const float *matrix, dg_transform *transform);
dg_status dg_scene_local(dg_scene *scene,
                         dg_scene_node node,
                         dg_transform *local);
dg_status dg_scene_set_local(dg_scene *scene,
                             dg_scene_node node,
                             const dg_transform *local);
dg_status dg_scene_set_locals(dg_scene *scene,
                              const dg_scene_node *nodes,
                              size_t count,
                              size_t node_stride,
                              const dg_transform *locals,
                              size_t stride);
dg_status dg_scene_set_translations(dg_scene *scene,
                                    const dg_scene_node *nodes,
                                    size_t count,
                                    size_t node_stride,
                                    const float *translations,
                                    size_t stride);
dg_status dg_scene_set_rotations(dg_scene *scene,
                                 const dg_scene_node *nodes,
                                 size_t count,
                                 size_t node_stride,
                                 const float *rotations,
                                 size_t stride);
dg_status dg_scene_set_scales(dg_scene *scene,
                              const dg_scene_node *nodes,
                              size_t count,
                              size_t node_stride,
                              const float *scales,
                              size_t stride);
dg_status dg_scene_set_worlds(dg_scene *scene,
                              const dg_scene_node *nodes,
                              size_t count,
                              size_t node_stride,
                              const float *worlds,
                              size_t stride,
                              size_t *sheared);
dg_status dg_scene_world(dg_scene *scene, dg_scene_node node, float *world);
dg_status dg_scene_checkpoint(dg_scene *scene);
dg_status dg_scene_clean_some(dg_scene *scene, size_t budget, uint32_t *is_clean);
dg_status dg_scene_worlds_computed(dg_scene *scene, uint64_t *count);
dg_status dg_scene_track(dg_scene *scene, dg_tracker **tracker);
dg_status dg_scene_changes(dg_scene *scene,
                           dg_tracker *tracker,
                           dg_changes *changes);
dg_status dg_tracker_destroy(dg_tracker *tracker);
dg_status dg_scene_export_4x4(dg_scene *scene,
                              const dg_scene_node *nodes,
                              size_t count,
                              size_t node_stride,
                              float *worlds,
                              size_t stride);
dg_status dg_scene_export_3x4(dg_scene *scene,
                              const dg_scene_node *nodes,
                              size_t count,
                              size_t node_stride,
                              float *worlds,
                              size_t stride);
dg_status dg_scene_translation(dg_scene *scene,
                               dg_scene_node node,
                               float *translation);
dg_status dg_scene_rotation(dg_scene *scene,
                            dg_scene_node node,
                            float *rotation);
dg_status dg_scene_scale(dg_scene *scene, dg_scene_node node, float *scale);
dg_status dg_scene_parent_world(dg_scene *scene,
                                dg_scene_node node,
                                float *world);
dg_status dg_scene_position(dg_scene *scene,
                            dg_scene_node node,
                            float *position);
dg_status dg_scene_orientation(dg_scene *scene,
                               dg_scene_node node,
                               float *axes);
dg_status dg_scene_subject(dg_scene *scene, dg_scene_node *subject);
#define DG_CONSTRAINT_FOLLOW 1
#define DG_CONSTRAINT_LOOK_AT 2
#define DG_CONSTRAINT_COPY_POSITION 3
#define DG_CONSTRAINT_COPY_ROTATION 4
#define DG_CONSTRAINT_COPY_SCALE 5
#define DG_CONSTRAINT_COPY_WORLD 6
typedef struct dg_constraint_desc {
    size_t size;
    uint32_t kind;
    int32_t priority;
    dg_attached attached;
    dg_scene_node node;
    dg_scene_node subject;
    float offset[3];
    float local_offset[3];
    float half_life;
    float max_speed;
    float forward[3];
    float up[3];
} dg_constraint_desc;
dg_status dg_graph_add_constraint(dg_graph *graph,
                                  const dg_node_desc *desc,
                                  const dg_constraint_desc *constraint,
                                  dg_node *node);
dg_status dg_context_add_constraint(dg_context *context,
                                    const dg_node_desc *desc,
                                    const dg_constraint_desc *constraint,
                                    dg_node *node);
dg_status dg_graph_set_subject(dg_graph *graph,
                               dg_node node,
                               dg_scene_node subject);
dg_status dg_context_set_subject(dg_context *context,
                                 dg_node node,
                                 dg_scene_node subject);
dg_status dg_scene_set_delta_time(dg_scene *scene, float seconds);
dg_status dg_scene_delta_time(dg_scene *scene, float *seconds);
#define DG_VISIBILITY_INHERITED 0
#define DG_VISIBILITY_HIDDEN 1
#define DG_VISIBILITY_VISIBLE 2
typedef struct dg_state {
    size_t size;
    uint32_t is_visible;
    uint32_t layers;
    uint64_t user_state;
} dg_state;
typedef struct dg_overrides {
    size_t size;
    uint32_t visibility;
    uint32_t has_layers;
    uint32_t layers;
    uint32_t has_user_state;
    uint64_t user_state;
} dg_overrides;
dg_status dg_scene_set_visibility(dg_scene *scene,
                                  dg_scene_node node,
                                  uint32_t visibility);
dg_status dg_scene_set_layers(dg_scene *scene,
                              dg_scene_node node,
                              const uint32_t *layers);
dg_status dg_scene_set_user_state(dg_scene *scene,
                                  dg_scene_node node,
                                  const uint64_t *user_state);
dg_status dg_scene_overrides(dg_scene *scene,
                             dg_scene_node node,
                             dg_overrides *overrides);
dg_status dg_scene_state(dg_scene *scene,
                         dg_scene_node node,
                         dg_state *state);
dg_status dg_scene_set_origin(dg_scene *scene,
                              dg_scene_node root,
                              const double *origin);
dg_status dg_scene_origin(dg_scene *scene, dg_scene_node node, double *origin);
typedef struct dg_aabb {
    float min[3];
    float max[3];
} dg_aabb;
typedef struct dg_frustum {
    float planes[6][4];
} dg_frustum;
#define DG_DEPTH_ZERO_TO_ONE 0
#define DG_DEPTH_MINUS_ONE_TO_ONE 1
dg_status dg_frustum_from_matrix(const float *view_projection,
                                 uint32_t depth,
                                 dg_frustum *frustum);
dg_status dg_frustum_intersects(const dg_frustum *frustum,
                                const dg_aabb *aabb,
                                uint32_t *intersects);
typedef struct dg_representation {
    uint64_t id;
    uint32_t switch_case;
    float distance;
} dg_representation;
dg_status dg_scene_set_representations(dg_scene *scene,
                                       dg_scene_node node,
                                       const dg_representation *representations,
                                       size_t count,
                                       size_t stride);
dg_status dg_scene_representations(dg_scene *scene,
                                   dg_scene_node node,
                                   dg_representation *representations,
                                   size_t capacity,
                                   size_t stride,
                                   size_t *count);
dg_status dg_scene_set_switch(dg_scene *scene,
                              dg_scene_node node,
                              uint32_t value);
dg_status dg_scene_switch_case(dg_scene *scene,
                               dg_scene_node node,
                               uint32_t *value);
dg_status dg_scene_set_bounds(dg_scene *scene,
                              dg_scene_node node,
                              const dg_aabb *bounds);
dg_status dg_scene_bounds(dg_scene *scene,
                          dg_scene_node node,
                          dg_aabb *bounds);
dg_status dg_scene_world_bounds(dg_scene *scene,
                                dg_scene_node node,
                                dg_aabb *bounds);
dg_status dg_scene_subtree_bounds(dg_scene *scene,
                                  dg_scene_node node,
                                  dg_aabb *bounds);
dg_status dg_scene_set_interpolated(dg_scene *scene,
                                    dg_scene_node node,
                                    uint32_t is_interpolated);
dg_status dg_scene_is_interpolated(dg_scene *scene,
                                   dg_scene_node node,
                                   uint32_t *is_interpolated);
dg_status dg_scene_begin_tick(dg_scene *scene);
dg_status dg_scene_set_fixed_step(dg_scene *scene, dg_node step);
dg_status dg_scene_teleport(dg_scene *scene, dg_scene_node node);
typedef struct dg_viewer dg_viewer;
#define DG_VIEW_INTERPOLATE 1
typedef struct dg_view {
    size_t size;
    double origin[3];
    uint32_t flags;
    float fraction;
    dg_frustum frustum;
    float eye[3];
    uint32_t skipped_layers;
    float hysteresis;
    uint32_t reserved;
} dg_view;
typedef struct dg_draw {
    dg_scene_node node;
    uint64_t representation;
    uint64_t user_state;
    uint32_t layers;
    float distance;
    float world[16];
} dg_draw;
dg_status dg_viewer_create(dg_viewer **viewer);
dg_status dg_viewer_destroy(dg_viewer *viewer);
dg_status dg_scene_cull(dg_scene *scene,
                        const dg_view *view,
                        dg_viewer *viewer,
                        dg_draw *draws,
                        size_t capacity,
                        size_t stride,
                        size_t *count);
dg_status dg_scene_view_4x4(dg_scene *scene,
                            const dg_view *view,
                            dg_viewer *viewer,
                            const dg_scene_node *nodes,
                            size_t count,
                            size_t node_stride,
                            float *worlds,
                            size_t stride);
dg_status dg_scene_view_3x4(dg_scene *scene,
                            const dg_view *view,
                            dg_viewer *viewer,
                            const dg_scene_node *nodes,
                            size_t count,
                            size_t node_stride,
                            float *worlds,
                            size_t stride);
#define DG_GRID_XY 0
#define DG_GRID_XZ 1
#define DG_GRID_XYZ 2
typedef struct dg_grid_desc {
    size_t size;
    uint32_t layout;
    double origin[3];
    double cell_size[3];
    int32_t first[3];
    int32_t last[3];
    double margin;
    double height[2];
    char *error;
    size_t error_capacity;
} dg_grid_desc;
#define DG_ADJACENCY_SIDES 0
#define DG_ADJACENCY_SIDES_AND_CORNERS 1
dg_status dg_grid_check(const dg_grid_desc *grid);
dg_status dg_grid_cell_at(const dg_grid_desc *grid,
                          const double *point,
                          int32_t *cell,
                          uint32_t *found);
dg_status dg_grid_cell_box(const dg_grid_desc *grid,
                           const int32_t *cell,
                           double *min,
                           double *max);
dg_status dg_grid_in_box(const dg_grid_desc *grid,
                         const double *min,
                         const double *max,
                         int32_t *cells,
                         size_t capacity,
                         size_t stride,
                         size_t *count);
dg_status dg_grid_in_radius(const dg_grid_desc *grid,
                            const double *centre,
                            double radius,
                            int32_t *cells,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_grid_in_frustum(const dg_grid_desc *grid,
                             const dg_frustum *frustum,
                             int32_t *cells,
                             size_t capacity,
                             size_t stride,
                             size_t *count);
dg_status dg_grid_neighbours(const dg_grid_desc *grid,
                             const int32_t *cell,
                             uint32_t adjacency,
                             int32_t *cells,
                             size_t capacity,
                             size_t stride,
                             size_t *count,
                             uint32_t *on_grid);
typedef struct dg_model dg_model;
typedef struct dg_clip {
    size_t size;
    dg_string name;
    double duration;
} dg_clip;
dg_status dg_model_create(dg_model **model);
dg_status dg_model_destroy(dg_model *model);
size_t dg_model_error(dg_model *model, char *buffer, size_t capacity);
dg_status dg_model_open(dg_model *model, dg_string path);
dg_status dg_model_from_bytes(dg_model *model,
                              const void *bytes,
                              size_t length,
                              dg_string folder);
dg_status dg_model_template(dg_model *model, dg_template *hierarchy);
dg_status dg_model_node_name(dg_model *model, size_t index, dg_string *name);
dg_status dg_model_clip_count(dg_model *model, size_t *count);
dg_status dg_model_clip(dg_model *model, size_t index, dg_clip *clip);
dg_status dg_model_sample(dg_model *model,
                          size_t clip,
                          float time,
                          dg_transform *locals,
                          size_t count,
                          size_t stride);
#define DG_FINDING_LAG 1
#define DG_FINDING_LUCK 2
#define DG_FINDING_UNORDERED_WRITERS 3
#define DG_FINDING_COMPUTED_TWICE 4
#define DG_FINDING_CANNOT_WAKE 5
#define DG_FINDING_UNDECLARED 6
typedef struct dg_finding {
    size_t size;
    uint32_t kind;
    dg_node node;
    dg_node other;
    dg_string data;
    dg_string message;
    dg_string fix;
} dg_finding;
dg_status dg_graph_set_audit(dg_graph *graph,
                             uint32_t is_on);
dg_status dg_graph_finding_count(dg_graph *graph, size_t *count);
dg_status dg_graph_finding(dg_graph *graph, size_t index, dg_finding *finding);
dg_status dg_context_note(dg_context *context,
                          dg_atom atom,
                          uint32_t is_write);
uint32_t dg_context_is_audited(dg_context *context);
dg_status dg_context_note_field(dg_context *context,
                                uint64_t id,
                                dg_string name,
                                uint32_t is_write);
dg_status dg_graph_set_shuffle(dg_graph *graph,
                               const uint64_t *seed);
typedef struct dg_why {
    size_t size;
    dg_string text;
    const dg_node *nodes;
    size_t node_count;
} dg_why;
typedef void (*dg_profile)(void *user, dg_node node, dg_string name, uint32_t worker);
typedef struct dg_profiler {
    size_t size;
    void *user;
    dg_profile begin;
    dg_profile end;
} dg_profiler;
dg_status dg_graph_set_history(dg_graph *graph,
                               size_t frames);
dg_status dg_graph_why(dg_graph *graph, dg_node node, dg_why *why);
dg_status dg_graph_why_after(dg_graph *graph,
                             dg_node node,
                             dg_node other,
                             dg_why *why);
dg_status dg_graph_set_profiler(dg_graph *graph, const dg_profiler *profiler);
#define DG_FORMAT_CAPTURE 0
#define DG_FORMAT_DOT 1
#define DG_FORMAT_TRACE 2
typedef dg_status (*dg_write)(void *user, const void *bytes, size_t length);
dg_status dg_graph_capture(dg_graph *graph,
                           uint32_t format,
                           dg_write write,
                           void *user);
dg_status dg_graph_save_capture(dg_graph *graph, dg_string path);
#define DG_EDGE_HARD 0
#define DG_EDGE_SOFT 1
#define DG_EDGE_VARIANT 2
#define DG_EDGE_INLINE 3
#define DG_EDGE_SOURCE 4
#define DG_EDGE_EDITOR 5
typedef struct dg_asset {
    dg_string id;
    dg_string file;
    uint64_t bytes;
    uint64_t digest;
    uint32_t index;
    uint32_t is_root;
} dg_asset;
typedef struct dg_edge {
    dg_string from;
    dg_string to;
    dg_string variant;
    dg_string file;
    uint32_t line;
    uint32_t kind;
} dg_edge;
typedef struct dg_entry {
    dg_string id;
    dg_string file;
    uint64_t bytes;
} dg_entry;
typedef struct dg_database_builder dg_database_builder;
typedef struct dg_asset_desc {
    size_t size;
    dg_string id;
    dg_string file;
    uint64_t bytes;
    uint64_t digest;
    uint32_t has_no_file;
    uint32_t is_root;
} dg_asset_desc;
typedef struct dg_edge_desc {
    size_t size;
    dg_string from;
    dg_string to;
    uint32_t kind;
    uint32_t is_pattern;
    dg_string variant;
    dg_string file;
    size_t line;
} dg_edge_desc;
dg_status dg_database_builder_create(dg_database_builder **builder);
dg_status dg_database_builder_destroy(dg_database_builder *builder);
size_t dg_database_builder_error(dg_database_builder *builder,
                                 char *buffer,
                                 size_t capacity);
dg_status dg_database_builder_add_asset(dg_database_builder *builder,
                                        const dg_asset_desc *asset);
dg_status dg_database_builder_add_edge(dg_database_builder *builder,
                                       const dg_edge_desc *edge);
typedef struct dg_database dg_database;
dg_status dg_database_create(dg_database **database);
dg_status dg_database_destroy(dg_database *database);
size_t dg_database_error(dg_database *database, char *buffer, size_t capacity);
dg_status dg_database_build(dg_database *database,
                            dg_database_builder *builder);
dg_status dg_database_open(dg_database *database, dg_string path);
dg_status dg_database_from_bytes(dg_database *database,
                                 const void *bytes,
                                 size_t length);
dg_status dg_database_borrow(dg_database *database,
                             const void *bytes,
                             size_t length,
                             dg_release release,
                             void *user);
dg_status dg_database_save(dg_database *database, dg_string path);
dg_status dg_database_bytes(dg_database *database, const void **bytes, size_t *length);
typedef struct dg_cycle_edge {
    dg_edge edge;
    size_t cycle;
} dg_cycle_edge;
#define DG_PATCH_ADDED 0
#define DG_PATCH_CHANGED 1
#define DG_PATCH_REMOVED 2
typedef struct dg_patch_file {
    dg_string file;
    uint64_t old_bytes;
    uint64_t new_bytes;
    dg_edge cause;
    uint32_t kind;
} dg_patch_file;
dg_status dg_database_contains(dg_database *database,
                               dg_string id,
                               uint32_t *contains);
dg_status dg_database_find(dg_database *database,
                           dg_string id,
                           dg_asset *asset);
dg_status dg_database_resolve(dg_database *database,
                              dg_string id,
                              dg_string variant,
                              dg_entry *entry);
dg_status dg_database_preload(dg_database *database,
                              dg_string root,
                              dg_string variant,
                              dg_entry *entries,
                              size_t capacity,
                              size_t stride,
                              size_t *count);
dg_status dg_database_assets(dg_database *database,
                             dg_asset *assets,
                             size_t capacity,
                             size_t stride,
                             size_t *count);
dg_status dg_database_roots(dg_database *database,
                            dg_asset *assets,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_database_edges(dg_database *database,
                            dg_edge *edges,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_database_matching(dg_database *database,
                               dg_string pattern,
                               dg_asset *assets,
                               size_t capacity,
                               size_t stride,
                               size_t *count);
dg_status dg_database_deps(dg_database *database,
                           dg_string id,
                           dg_edge *edges,
                           size_t capacity,
                           size_t stride,
                           size_t *count);
dg_status dg_database_users(dg_database *database,
                            dg_string id,
                            dg_edge *edges,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
dg_status dg_database_cycles(dg_database *database,
                             uint32_t kinds,
                             dg_cycle_edge *edges,
                             size_t capacity,
                             size_t stride,
                             size_t *count);
dg_status dg_database_patch(dg_database *database,
                            dg_database *old,
                            dg_string variant,
                            dg_patch_file *files,
                            size_t capacity,
                            size_t stride,
                            size_t *count);
typedef struct dg_reach dg_reach;
dg_status dg_database_used(dg_database *database,
                           const dg_string *roots,
                           size_t count,
                           size_t stride,
                           dg_reach **reach);
dg_status dg_database_shipped(dg_database *database,
                              const dg_string *roots,
                              size_t count,
                              size_t stride,
                              dg_string variant,
                              dg_reach **reach);
dg_status dg_reach_destroy(dg_reach *reach);
size_t dg_reach_error(dg_reach *reach, char *buffer, size_t capacity);
dg_status dg_reach_contains(dg_reach *reach, dg_string id, uint32_t *contains);
dg_status dg_reach_assets(dg_reach *reach,
                          dg_asset *assets,
                          size_t capacity,
                          size_t stride,
                          size_t *count);
dg_status dg_reach_roots(dg_reach *reach,
                         dg_asset *assets,
                         size_t capacity,
                         size_t stride,
                         size_t *count);
dg_status dg_reach_why(dg_reach *reach,
                       dg_string id,
                       dg_edge *edges,
                       size_t capacity,
                       size_t stride,
                       size_t *count);
typedef struct dg_plan dg_plan;
typedef struct dg_package_desc {
    size_t size;
    dg_string name;
    const dg_string *roots;
    size_t root_count;
    const dg_string *required;
    size_t required_count;
    dg_string variant;
    size_t is_unreleased;
} dg_package_desc;
typedef struct dg_planned {
    size_t size;
    dg_string name;
    uint64_t bytes;
    size_t is_released;
} dg_planned;
dg_status dg_database_plan(dg_database *database,
                           const dg_package_desc *const *packages,
                           size_t count,
                           size_t stride,
                           uint32_t share,
                           dg_plan **plan);
dg_status dg_plan_destroy(dg_plan *plan);
size_t dg_plan_error(dg_plan *plan, char *buffer, size_t capacity);
dg_status dg_plan_package_count(dg_plan *plan, size_t *count);
dg_status dg_plan_package(dg_plan *plan, size_t package, dg_planned *planned);
dg_status dg_plan_required(dg_plan *plan,
                           size_t package,
                           dg_string *names,
                           size_t capacity,
                           size_t stride,
                           size_t *count);
dg_status dg_plan_files(dg_plan *plan,
                        size_t package,
                        dg_asset *files,
                        size_t capacity,
                        size_t stride,
                        size_t *count);
dg_status dg_plan_why(dg_plan *plan,
                      size_t package,
                      dg_string id,
                      dg_edge *edges,
                      size_t capacity,
                      size_t stride,
                      size_t *count);
dg_status dg_plan_overlap_count(dg_plan *plan, size_t *count);
dg_status dg_plan_overlap_packages(dg_plan *plan,
                                   size_t overlap,
                                   size_t *packages,
                                   size_t capacity,
                                   size_t stride,
                                   size_t *count);
dg_status dg_plan_overlap_files(dg_plan *plan,
                                size_t overlap,
                                dg_asset *files,
                                size_t capacity,
                                size_t stride,
                                size_t *count);
typedef struct dg_allocator {
    size_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    void (*deallocate)(void *user, void *block, size_t bytes, size_t alignment);
} dg_allocator;
dg_status dg_set_allocator(const dg_allocator *allocator);
#ifdef __cplusplus
}
#endif
#endif
