/* The kinds of item that an agent obeys. */
#ifndef TREE_KIND_H
#define TREE_KIND_H

#include <stdbool.h>

/* A skill is a folder. Every other item is one file. */
enum item_kind {
	KIND_SKILL,
	KIND_INSTRUCTIONS,
	KIND_RULE,
	KIND_COMMAND,
	KIND_SUBAGENT,
	KIND_MEMORY,
	KINDS
};

/* The names in order, as yaml_choice() takes them. */
#define KIND_NAMES "skill instructions rule command subagent memory"

const char *item_kind_name(enum item_kind kind);

/* For a sentence, as in "instruction file". Its plural ends in s. */
const char *item_kind_noun(enum item_kind kind);

/* Instructions and memory: files that gather notes from many sources. */
bool item_kind_is_notes(enum item_kind kind);

/* KINDS if there is no such kind. */
enum item_kind item_kind_named(const char *name);

#endif
