/*
 * The forms in which programs print text from several files. Each function adds
 * a part for each file, and adds all other lines to `rest`.
 */
#ifndef SOURCE_ANSWER_FILES_H
#define SOURCE_ANSWER_FILES_H

#include "scanner/base/json.h"
#include "scanner/source/part.h"
#include "scanner/source/section.h"

/* "path:line:text" and its relatives, or numbered lines below a path. */
void cut_grep(struct answer_parts *out, const struct section *s,
	      struct span text, struct buf *rest);

/* JSON in which a hit is an object with a "path". */
void cut_grep_data(struct answer_parts *out, const struct section *s,
		   json_object *data, struct buf *rest);

/* A unified diff, or the "<" and ">" of a plain one. */
void cut_diff(struct answer_parts *out, const struct section *s,
	      struct span text, struct buf *rest);

/* Whole files, each after a heading such as "==> path <==". */
void cut_headed(struct answer_parts *out, const struct section *s,
		const struct digest *key, struct span text, struct buf *rest);

#endif
