/* The packs that are git repositories with a remote. */
#include "agent/pack/arrival.h"
#include "agent/store/blob.h"
#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"
#include "scanner/git/blob_id.h"
#include "scanner/git/committed.h"
#include "scanner/git/layout.h"
#include "scanner/pack/source.h"

/* How many of a skill's newest versions are compared with a commit. */
#define CANDIDATES_MAX 8

/* Milliseconds by which a file's time may lag the clock. */
#define TIME_GRAIN 20

#define ATTRIBUTES_MAX MIB

/* A work tree, and the skills for which it is the innermost. */
struct skill_clone {
	char *top;
	VEC(const struct version *) skills;
};

struct skill_clones {
	VEC(struct skill_clone *) list;
	struct table by_dir; /* for each folder that was looked at */
	struct skill_clone none;
};

static struct skill_clone *clone_around(struct skill_clones *all,
					const char *dir, bool is_skill)
{
	struct skill_clone *c = table_get(&all->by_dir, span_of(dir));
	char *path;
	struct stat st;

	if (c)
		return c;
	path = path_join(dir, ".git");
	/* A query checks each file that is noted, and skills are many. */
	if ((is_skill ? lstat(path, &st) : file_lstat(path, &st)) == 0) {
		c = xcalloc(1, sizeof(*c));
		c->top = xstrdup(dir);
		PUSH(all->list, c);
	} else {
		str_set(&path, dir);
		c = path_up(path) ? clone_around(all, path, false) : &all->none;
	}
	table_put(&all->by_dir, span_of(dir), c);
	free(path);
	return c;
}

/* May HEAD or a remote have changed since then? */
static bool changed_since(const struct git_layout *l, int64_t time)
{
	static const char *const names[] = { "config", "HEAD", "logs/HEAD",
					     "ORIG_HEAD", "COMMIT_EDITMSG" };
	bool changed = time > clock_now();

	for (size_t i = 0; i < LEN(names); i++) {
		char *path = path_join(i ? l->own : l->common, names[i]);
		struct stat st;

		file_deps_note(path, DEPENDS_ON_CONTENT);
		if (stat(path, &st) == 0)
			changed |= clock_ms(st.st_ctim) +
					   (st.st_ctim.tv_nsec ? TIME_GRAIN
							       : 2 * SECOND) >=
				   time;
		free(path);
	}
	return changed;
}

/* A commit has only a pointer to a file that Git LFS keeps. */
static bool uses_lfs(const char *top)
{
	char *path = path_join(top, ".gitattributes");
	struct buf text = { 0 };
	bool uses = file_read(path, &text, ATTRIBUTES_MAX) == 0 &&
		    span_has(buf_span(&text), "filter=lfs");

	buf_release(&text);
	free(path);
	return uses;
}

/* A file whose bytes are not stored is given the benefit of the doubt. */
static bool has_id(struct store *s, const char *top, const struct tree_file *f,
		   const char *id)
{
	struct buf content = { 0 };
	json_object *ids;
	bool has = false;

	if (f->link)
		buf_adds(&content, f->link);
	else if (f->type != TREE_FILE || blob_read(s, &f->hash, &content))
		has = true;
	ids = git_blob_ids(buf_span(&content));
	JSON_EACH (it, ids)
		has |= json_is(it.v, "", id);
	has = has ||
	      (content.n && memchr(content.p, 0, content.n) && uses_lfs(top));
	json_object_put(ids);
	buf_release(&content);
	return has;
}

/* The id that the commit has for the path, "" in a submodule, or NULL. */
static const char *committed_id(json_object *files, const char *path)
{
	json_object *escaped = json_escaped(span_of(path)), *id = NULL;
	char *key = xstrdup(json_str(escaped, "")), *slash;

	while (!json_object_object_get_ex(files, key, &id) &&
	       (slash = strrchr(key, '/')))
		*slash = '\0';
	json_object_put(escaped);
	free(key);
	return json_str(id, "");
}

/* Not every file of a skill is in its tree, so this also asks the disk. */
static bool lacks_file(const struct version *v, const struct tree *tree,
		       json_object *files)
{
	struct buf name = { 0 };
	bool lacks = false;

	JSON_FIELDS (it, files) {
		struct stat st;
		char *path;

		json_unescape(&name, span_of(it.key));
		if (lacks || tree_find(tree, buf_str(&name)))
			continue;
		path = version_file_path(v, buf_str(&name));
		lacks = lstat(path, &st) < 0;
		free(path);
	}
	buf_release(&name);
	return lacks;
}

enum likeness { UNLIKE, LIKE_WITH_MORE_FILES, LIKE };

static enum likeness compare(struct store *s, const char *top,
			     const struct version *v, json_object *files)
{
	enum likeness result = LIKE;
	struct tree tree;

	arrival_tree(s, v, &tree);
	for (size_t i = 0; i < tree.n && result != UNLIKE; i++) {
		const char *id = committed_id(files, tree.v[i].path);

		/* A worktree's .git is a file. */
		if (!id && !str_eq(path_base(tree.v[i].path), ".git"))
			result = LIKE_WITH_MORE_FILES;
		else if (id && *id && !has_id(s, top, &tree.v[i], id))
			result = UNLIKE;
	}
	if (!tree.n || (result != UNLIKE && lacks_file(v, &tree, files)))
		result = UNLIKE;
	tree_release(&tree);
	return result;
}

/* As git_tree_files(), for the id of an item's tree or of its one file. */
static json_object *committed_files(const struct git_repository *r,
				    const struct version *v, const char *id)
{
	json_object *files, *name;

	if (v->kind == KIND_SKILL)
		return git_tree_files(r, id);
	files = json_object_new_object();
	name = json_escaped(span_of(version_main(v)));
	json_set_str(files, json_str(name, ""), id);
	json_object_put(name);
	return files;
}

/* Sets the member to the version that is most like the commit's tree. */
static void match_commit(struct pack_survey *sv, const struct git_repository *r,
			 const struct pack *p, const struct version *latest,
			 struct pack_member *m, const char *tree)
{
	json_object *files = tree ? committed_files(r, latest, tree) : NULL;
	bool same_tree = m->version && str_eq(tree, m->stamp);
	enum likeness most = files ? UNLIKE : LIKE;
	const struct version *best = latest;
	struct versions list = { 0 };

	if (files)
		versions_list(sv->store, latest, 0,
			      same_tree ? 1 : CANDIDATES_MAX, &list);
	for (size_t i = 0; i < list.n && most != LIKE; i++) {
		const struct version *v = &list.v[i];
		enum likeness like =
			v->change == CHANGE_REMOVED || v->number < m->version
				? UNLIKE
				: compare(sv->store, r->top, v, files);

		if (like > most) {
			most = like;
			best = v;
		}
	}
	if (!m->version)
		arrival_trace(sv, p, best, m);
	if (!same_tree || most == LIKE) {
		m->version = best->number;
		m->altered = most != LIKE;
	}
	str_set(&m->stamp, tree);
	versions_release(&list);
	json_object_put(files);
}

static void add_address(const struct pack_survey *sv, struct pack *p,
			const char *url)
{
	char *address = survey_address(sv, url);

	strings_add_once(&p->addresses, address);
	free(address);
}

static void describe(const struct pack_survey *sv,
		     const struct git_repository *r, struct pack *p)
{
	char *identity = *r->identity == '/'
				 ? xstrdup(r->identity)
				 : xformat("https://%s", r->identity);
	char *key = pack_source_key(identity);

	add_address(sv, p, identity);
	add_address(sv, p, r->remote);
	if (r->upstream)
		add_address(sv, p, r->upstream);
	p->key = xformat(PACK_GIT " %s", p->addresses.v[0]);
	p->place = xstrdup(r->top);
	p->folder = xstrdup(r->top);
	p->name =
		xstrdup(path_base(sv->hide || !*path_base(key) ? r->top : key));
	p->installer = xstrdup(PACK_GIT);
	p->source = survey_source(sv, r->remote);
	p->worktree = r->linked;
	str_set(&p->revision, r->head);
	free(key);
	free(identity);
}

/*
 * A repository around a folder of skills, as one for dotfiles is, holds only
 * what it tracks. One that was cloned into such a folder holds all that is in
 * it.
 */
static bool is_cloned_into_root(const struct skill_clone *c,
				const struct version *v)
{
	const char *in_root = path_below(v->logical_path, v->root);
	const char *in_clone = path_below(v->path, c->top);
	const char *top = path_below(c->top, v->root);

	return (top && *top) ||
	       (in_root && strlen(in_root) > strlen(in_clone) &&
		(!*in_clone || span_ends(span_of(in_root), in_clone)));
}

/* The clone's install under the remote that it had until now, or NULL. */
static const struct pack *under_old_remote(const struct pack_survey *sv,
					   const struct pack *p)
{
	EACH (old, sv->before)
		if (!old->record && !old->gone &&
		    str_eq(old->place, p->place) && !str_eq(old->key, p->key))
			return old;
	return NULL;
}

/*
 * The members are the skills that the commit has. If it cannot be read, they
 * are those that they were, or at first all that are in the work tree. Notes
 * change with the work on a project, so they are held but make no revision.
 */
static void add_members(struct pack_survey *sv, const struct git_repository *r,
			const struct skill_clone *c, const struct pack *base,
			struct pack *p)
{
	const struct pack *former = under_old_remote(sv, p);
	struct strings folders = { 0 };
	json_object *trees;
	bool guessing;

	if (former)
		base = former;
	EACH (v, c->skills)
		strings_add(&folders, path_below((*v)->path, c->top));
	EACH (old, base->members)
		strings_add_once(&folders, old->path);
	trees = r->head ? git_skill_trees(r, &folders) : NULL;
	guessing = !trees && (r->head || r->problem);
	for (size_t i = 0; i < folders.n; i++) {
		const struct version *v =
			i < c->skills.n ? c->skills.v[i] : NULL;
		const struct pack_member *old =
			v ? pack_member_of(base, v->skill)
			  : pack_member_at(base, folders.v[i]);
		const char *tree = json_str(json_at(trees, i), "");
		struct pack_member fresh = { .skill = v ? v->skill : 0 }, *m;
		bool tracked = tree || (guessing && (old || !base->members.n ||
						     !base->members.v->stamp));

		if (v && (tracked ? map_get(&sv->claimed, (uint64_t)v->skill) ||
					    item_kind_is_notes(v->kind)
				  : is_cloned_into_root(c, v))) {
			PUSH(p->leftovers, v->skill);
			continue;
		}
		if (!tracked || (old && pack_member_of(p, old->skill)))
			continue;
		/* A new remote replaces only the skills that it has changed. */
		if (former && v && old && tree && !str_eq(tree, old->stamp))
			old = NULL;
		m = survey_add_member(p, old ? old : &fresh, folders.v[i]);
		if (former) {
			m->first = m->version;
			str_set(&m->replaced, NULL);
		}
		if (v && (!old || (tree && !str_eq(tree, old->stamp)) ||
			  (tree && old->altered && v->seq > sv->seen_seq)))
			match_commit(sv, r, p, v, m, tree);
	}
	json_object_put(trees);
	strings_release(&folders);
}

static void keep_installs(struct pack_survey *sv, const char *top)
{
	EACH (p, sv->before)
		if (!p->record && str_eq(p->place, top))
			survey_keep(sv, p);
}

static void read_clone(struct pack_survey *sv, const struct skill_clone *c)
{
	struct git_repository r;
	const struct pack *base;
	struct pack p = { 0 };

	if (git_repository_of(c->top, &r) && r.remote) {
		describe(sv, &r, &p);
		base = survey_base(sv, &p);
		add_members(sv, &r, c, base, &p);
		/* Agents commit in worktrees all day. */
		if (base->install && (r.linked || !r.head) &&
		    (!r.head || pack_same_members(&p, base)))
			str_set(&p.revision, base->revision);
		survey_put(sv, &p, base, true);
	} else if (r.problem) {
		keep_installs(sv, c->top);
	}
	git_repository_release(&r);
}

static bool is_claimed(const struct pack_survey *sv, const char *top)
{
	EACH (folder, sv->claimed_folders)
		if (path_below(top, *folder))
			return true;
	return false;
}

/*
 * Skills make a repository a pack. A project's own notes do not, nor do the
 * files that it keeps in a harness's hidden folder.
 */
static bool is_pack(const struct pack_survey *sv, const struct skill_clone *c)
{
	EACH (v, c->skills)
		if ((*v)->kind == KIND_SKILL ||
		    (!item_kind_is_notes((*v)->kind) &&
		     !strstr((*v)->path + strlen(c->top), "/.")))
			return true;
	EACH (p, sv->before)
		if (!p->record && !p->gone && str_eq(p->place, c->top))
			return true;
	return false;
}

bool survey_repositories(struct pack_survey *sv)
{
	struct skill_clones all = { 0 };
	bool claims_changed = sv->appended, read = false;

	/* A skill that no record claims any longer may be its repository's. */
	EACH (p, sv->before)
		claims_changed |= p->record && !p->gone &&
				  !map_get(&sv->found, (uint64_t)p->install);
	EACH (v, sv->skills) {
		struct skill_clone *c = clone_around(&all, (*v)->path, true);

		if (c->top)
			PUSH(c->skills, *v);
	}
	EACH (p, sv->before)
		if (!p->record && !p->gone)
			clone_around(&all, p->place, false);
	EACH (it, all.list) {
		struct skill_clone *c = *it;
		struct git_layout l = { 0 };

		if (is_pack(sv, c) && !is_claimed(sv, c->top) &&
		    git_layout_around(c->top, &l) && str_eq(l.top, c->top)) {
			bool due = changed_since(&l, sv->seen_time) ||
				   claims_changed;

			EACH (v, c->skills)
				due |= (*v)->seq > sv->seen_seq;
			if (due)
				read_clone(sv, c);
			else
				keep_installs(sv, c->top);
			read |= due;
		}
		git_layout_release(&l);
		free(c->top);
		free(c->skills.v);
		free(c);
	}
	free(all.list.v);
	table_release(&all.by_dir, NULL);
	return read;
}
