/*
 * Cuts a call's answer into the pages and files that it holds.
 *
 * An answer can forge its own structure. So a section is cut by what it says
 * only if its form allows that, which that of a fetched page or of a file that
 * was read does not. Sections are told apart only where there is no doubt.
 */
#ifndef SOURCE_ANSWER_H
#define SOURCE_ANSWER_H

#include "scanner/base/json.h"
#include "scanner/source/part.h"
#include "scanner/source/section.h"

struct call_answer {
	struct span text;
	json_object *data; /* the JSON that the text was made from, or NULL */
	const struct sections *sections;
	const struct digest *key; /* that hid the labels, or NULL */
};

/*
 * Fills `out`, which starts empty, and returns true; or else the answer is best
 * left whole. It may read the files that the sections name.
 */
bool answer_cut(const struct call_answer *a, struct answer_parts *out);

/* The go-between of a part. Its locator is borrowed, and may be NULL. */
struct input answer_through(const struct call_answer *a,
			    const struct answer_part *part);

#endif
