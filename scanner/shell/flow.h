/* Text on its way through a pipeline, known only by where it came from. */
#ifndef SHELL_FLOW_H
#define SHELL_FLOW_H

#include "scanner/source/action.h"

/* If both lists are empty, the command line itself spells out the text. */
struct flow {
	struct inputs inputs;
	/* Programs such as ls, which count only if there is no other input. */
	struct inputs incidental;
};

void flow_release(struct flow *f);
void flow_add(struct flow *f, const struct flow *more);

/* The bytes that a copy of the flow takes, for the lexer's budget. */
size_t flow_size(const struct flow *f);

/* Returns false if the word does not say which file it is. */
bool flow_add_file(struct flow *f, const char *cwd, const char *word);

/* Like flow_add_file(), but a pattern stands for the folder that it is in. */
void flow_add_tree(struct flow *f, const char *cwd, const char *word);

/* Adds the page, if the word is a URL or starts like a host. */
void flow_add_page(struct flow *flow, const char *word);

/* Adds what a reader of the flow would have seen. */
void flow_sources(const struct flow *f, struct inputs *out);

/* Records that the flow ends in the file that `word` names. */
void flow_write(const struct flow *f, struct action *a, const char *cwd,
		const char *word, bool replaces);

/* Records that the flow ends in files below a folder. May return NULL. */
struct target *flow_fill(const struct flow *f, struct action *a,
			 const char *cwd, const char *word);

/* The absolute path, or NULL if the word is a pattern or partly unknown. */
char *flow_path(const char *cwd, const char *word);

/* Like action_target(), but a pattern stands for the folder that it is in. */
struct target *flow_target(struct action *a, const char *cwd, const char *word,
			   enum scope scope);

#endif
