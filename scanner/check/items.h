/* Finds everything in a checkout that an agent would obey or run. */
#ifndef CHECK_ITEMS_H
#define CHECK_ITEMS_H

#include "scanner/check/checkout.h"
#include "scanner/check/commands.h"
#include "scanner/check/places.h"

enum item_form {
	FORM_TEXT,     /* an item of one of the usual kinds */
	FORM_SCRIPT,   /* a file that a harness or a hook runs */
	FORM_SETTINGS, /* only its commands and values count */
};

/* A link gives a file another name, so a file may be in several items. */
struct repo_item {
	enum item_kind kind;
	enum item_form form;
	char *folder; /* that the names start from, as a path from the top */
	struct strings names;
	VEC(struct checkout_file *) files; /* one for each name */
	struct set_commands commands;
};

struct repo_items {
	VEC(struct repo_item *) list;
	struct table skills; /* by their folders */
};

/* Marks each file that it relies on as used, and may set its problem. */
void repo_items_find(struct repo_items *out, struct checkout *c,
		     const struct item_places *places);
void repo_items_release(struct repo_items *items);

/* Is it a skill that is a folder? */
bool repo_item_is_folder(const struct repo_items *items,
			 const struct repo_item *item);

/* The name of its kind, or "hook" for the other forms. */
const char *repo_item_kind_name(const struct repo_item *item);

#endif
