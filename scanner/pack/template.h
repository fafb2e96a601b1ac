/* The templates by which a pack rule takes values from a record. */
#ifndef PACK_TEMPLATE_H
#define PACK_TEMPLATE_H

#include "scanner/base/json.h"
#include "scanner/base/yaml.h"

/* With `when`, it fits only if that field has one of the values in `is`. */
struct pack_template {
	char *text, *when;
	struct strings is;
};

struct pack_templates {
	struct pack_template *v;
	size_t n, cap;
};

/* Adds one template or a list of them. `node` may be NULL. */
int pack_templates_parse(struct pack_templates *out, const struct yaml *node);
void pack_templates_release(struct pack_templates *list);

/* A name is looked up in `names`, and then in `entry`. */
struct template_scope {
	json_object *names, *entry;
};

json_object *template_field(const struct template_scope *scope,
			    const char *name);

/*
 * Both return NULL if the template does not fit, as when a field is missing or
 * empty. The caller frees the result. For a glob, the wildcards in a field's
 * value are escaped, and a leading ~ or ${NAME} is expanded.
 */
char *template_text(const struct pack_template *t,
		    const struct template_scope *scope);
char *template_glob(const struct pack_template *t,
		    const struct template_scope *scope);

/* The text of the first template that fits, or NULL. */
char *templates_first(const struct pack_templates *list,
		      const struct template_scope *scope);

/* The path that a glob without wildcards stands for, or else NULL. */
char *glob_literal(const char *glob);

#endif
