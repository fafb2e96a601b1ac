#include "agent/revoke/gate_names.h"

#include <unistd.h>

#include "agent/store/copy.h"
#include "scanner/base/dirs.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/load/harness_config.h"
#include "scanner/load/plugin.h"

struct named_root {
	size_t harness;
	char *path;	       /* real */
	char *plugin, *prefix; /* both NULL unless it is a plugin's */
	bool read;	       /* nothing turns it off */
};

static void add_roots(struct gate_names *n, const struct harness_config *h,
		      size_t harness)
{
	EACH (root, h->roots) {
		struct named_root r = { harness, path_real(root->path),
					.read = !root->off && !root->off_by &&
						!root->untrusted };

		if (root->owner) {
			str_set(&r.plugin, root->owner->name);
			str_set(&r.prefix, root->owner->prefix);
		}
		PUSH(n->roots, r);
	}
}

/* A profile that cannot be read is for other commands to report. */
static void load_roots(struct gate_names *n)
{
	struct documents documents = { 0 };
	char *rules_dir = dirs_rules();
	struct profiles profiles;
	struct project project;

	n->loaded = true;
	project_init(&project, n->cwd ? n->cwd : "/", FOR_SESSION, &documents);
	if (profiles_load(&profiles, rules_dir) < 0)
		error_clear();
	else
		for (size_t i = 0; i < profiles.n; i++) {
			struct harness_config h;

			harness_config_init(&h, &project, &profiles.v[i]);
			add_roots(n, &h, i);
			harness_config_release(&h);
		}
	project_release(&project);
	profiles_release(&profiles);
	documents_release(&documents);
	free(rules_dir);
}

void gate_names_release(struct gate_names *n)
{
	EACH (r, n->roots) {
		free(r->path);
		free(r->plugin);
		free(r->prefix);
	}
	free(n->roots.v);
}

const char *gate_name_base(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon ? colon + 1 : name;
}

static bool root_has(const struct named_root *r, const char *name,
		     const char *place)
{
	char *path = path_join(r->path, name), *real = path_real(path);
	bool has = path_below(place, r->path) || str_eq(real, place);

	free(real);
	free(path);
	return has;
}

static bool has_skill(const char *root, const char *name)
{
	char *file = xformat("%s/%s/" SKILL_FILE, root, name);
	bool has = access(file, F_OK) == 0;

	free(file);
	return has;
}

/*
 * For a folder that no settings tell of, such as a plugin's old version folder:
 * is there a skill of that name on record in a folder that is named `plugin`,
 * or without one, in no plugin?
 */
static bool has_rival(struct gate_names *n, struct span plugin,
		      const char *name, const char *place)
{
	char *folder = xformat("/%.*s/", (int)plugin.n, plugin.p);
	char *own = xformat("%s/", place);
	struct versions named = { 0 };
	bool rival = false, fits = plugin.n && strstr(own, folder);
	bool in_plugin = false;

	versions_named(n->store, name, &named);
	EACH (v, named)
		if (v->change == CHANGE_REMOVED || v->kind != KIND_SKILL)
			continue;
		else if (path_below(v->path, place))
			in_plugin = copy_is_in_plugin(n->store, v->skill);
		else
			rival |= plugin.n ? strstr(v->path, folder) != NULL
					  : !copy_is_in_plugin(n->store,
							       v->skill);
	versions_release(&named);
	free(folder);
	free(own);
	return rival && !fits && (plugin.n || in_plugin);
}

static bool prefix_reaches(struct gate_names *n, struct span plugin,
			   const char *name, const char *place)
{
	bool elsewhere = false;

	EACH (r, n->roots) {
		if (!span_is(plugin, r->plugin) && !span_is(plugin, r->prefix))
			continue;
		if (root_has(r, name, place))
			return true;
		elsewhere |= r->read && has_skill(r->path, name);
	}
	return !elsewhere && !has_rival(n, plugin, name, place);
}

/* Does the harness have a skill of this name outside its plugins? */
static bool has_own(const struct gate_names *n, size_t harness,
		    const char *name)
{
	EACH (r, n->roots)
		if (r->harness == harness && !r->plugin && r->read &&
		    has_skill(r->path, name))
			return true;
	return false;
}

/* A harness may take a bare name for a plugin's skill, if it has no other. */
static bool bare_name_reaches(struct gate_names *n, const char *name,
			      const char *place)
{
	bool known = false;

	EACH (r, n->roots) {
		if (!root_has(r, name, place))
			continue;
		if (!r->plugin || !has_own(n, r->harness, name))
			return true;
		known = true;
	}
	return !known && !has_rival(n, span_of(""), name, place);
}

bool gate_name_reaches(struct gate_names *n, const char *name,
		       const char *place)
{
	const char *base = gate_name_base(name);
	struct span plugin = { name, strcspn(name, ":") };

	if (!n->loaded)
		load_roots(n);
	return base == name || !plugin.n
		       ? bare_name_reaches(n, base, place)
		       : prefix_reaches(n, plugin, base, place);
}
