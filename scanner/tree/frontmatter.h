/* The block between two "---" lines at the top of a SKILL.md. */
#ifndef TREE_FRONTMATTER_H
#define TREE_FRONTMATTER_H

#include "scanner/base/buf.h"

/*
 * The name that the skill gives itself, or NULL. Found without parsing, since
 * much real front matter is not valid YAML.
 */
char *frontmatter_name(struct span bytes);

#endif
