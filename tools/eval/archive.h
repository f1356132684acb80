/* The folder that --save fills: SET/CONDITION/METHOD/PICTURE.png, and results*.json. */
#ifndef TOOLS_EVAL_ARCHIVE_H
#define TOOLS_EVAL_ARCHIVE_H

#include "attempt.h"
#include "bindings.h"
#include "eval.h"
#include "results.h"

/* A name as one part of a path, which cannot lead out of its folder even if a joined document gave
 * it. The caller frees it. */
char *new_path_part(const char *name);

/* Binds {set} and {condition} as the archive's folders are named, and {name}. */
void bind_scene(bindings *values, scene_id scene);

/* Each shard has a file of its own, so that they can share a folder. The caller frees it. */
char *new_results_path(const char *folder, shard part);
bool is_results_name(const char *name);

/* Integers are saved as PNG and floats as TIFF. Several frames get a folder, as --pairs takes them.
 */
calo_status archive_save(attempt *work, const request *asked, scene_id scene, const char *method,
                         calo_frames frames);

/* For --skip-existing: whether an earlier run has made a file. An empty one, as a machine that went
 * down may leave it, is removed. */
bool keep_if_made(const char *path);

/* Adds the paths of what was saved; none if it is gone. */
void archive_find(const char *folder, scene_id scene, const char *method, text_list *paths);

#endif
