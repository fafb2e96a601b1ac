/*
 * The line map: for each line of a version, where it was first written. Origins
 * are recorded against that place, so late evidence about one version reaches
 * all later ones. See skilltrail-chain(5).
 */
#ifndef TREE_LINEMAP_H
#define TREE_LINEMAP_H

#include "scanner/base/buf.h"

/* `file` is an index into the version's tree. Files and lines count from 0. */
struct line_id {
	int64_t version;
	size_t file, line;
};

enum line_change {
	LINE_NEW = '+',
	LINE_KEPT = '=',   /* the same line as `from` */
	LINE_EDITED = '~', /* a new line that inherits from `from` */
};

/* Consecutive lines, which were also consecutive where they come from. */
struct line_run {
	enum line_change change;
	size_t first, count;
	struct line_id from;
};

struct file_map {
	struct line_run *v;
	size_t n, cap;
	int64_t written; /* when this version changed the file; else 0 */
};

/* Has a file map for each file, in the order of the tree. */
struct linemap {
	struct file_map *v;
	size_t n, cap;
};

void linemap_release(struct linemap *m);
void linemap_encode(const struct linemap *m, struct buf *out);
bool linemap_decode(struct linemap *m, struct span bytes);

/* Adds lines at the end. */
void file_map_add(struct file_map *f, enum line_change change, size_t count,
		  struct line_id from);
size_t file_map_lines(const struct file_map *f);

/* Did the map's version write any of the file's lines? */
bool file_map_adds(const struct file_map *f);

/*
 * If the map has over `most` runs, brings it well below that and returns true.
 * The shortest runs of the file that has the most become new lines.
 */
bool linemap_thin(struct linemap *m, size_t most);

/* How many lines from `line` on are in its run; 0 past the end. */
size_t linemap_run_rest(const struct linemap *m, size_t file, size_t line);

/* Returns `line` as a run of its own. A line past the end counts as new. */
struct line_run linemap_line(const struct linemap *m, size_t file, size_t line);

/*
 * Where a line of the version that `m` belongs to was first written. A stored
 * map may have counted all that follows a file's UTF-16 as one line, so lines
 * past the end belong to the last.
 */
struct line_id linemap_first_written(const struct linemap *m,
				     struct line_id at);

#endif
