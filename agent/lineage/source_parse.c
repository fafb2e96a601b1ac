/* From what a person types to a source spec. */
#include <sys/stat.h>
#include <unistd.h>

#include "agent/lineage/source_spec.h"
#include "agent/store/copy.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/pack_select.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/git/remote.h"
#include "scanner/pack/source.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"
#include "scanner/text/view.h"

struct spec_parser {
	struct source_spec *s;
	struct store *store;
	const char *cwd;
	bool strict, keyed;
	struct digest key;
};

/*
 * Frees `address`. The privacy setting may have changed, so the record may have
 * the plain form or the keyed one. Under strict privacy the plain form is added
 * only if it is on record already.
 */
static void add_address(struct spec_parser *p, char *address)
{
	char *page = span_dup(address_page(address));

	if (p->keyed) {
		char *hidden = address_hide(&p->key, address);

		strings_add_once(&p->s->addresses, hidden);
		free(hidden);
	}
	if (!p->strict || source_index_has(p->store, page))
		strings_add_once(&p->s->addresses, address);
	free(page);
	free(address);
}

static bool is_on_record(const struct spec_parser *p, enum source_kind kind,
			 const char *locator)
{
	char *address = address_of(kind, locator), *hidden;
	bool known;

	address[address_indexed(address).n] = '\0';
	hidden = p->keyed ? address_hide(&p->key, address) : NULL;
	known = source_index_has(p->store, address) ||
		(hidden && source_index_has(p->store, hidden));
	free(address);
	free(hidden);
	return known;
}

/* Call this after adding the addresses: a strict label is the first of them. */
static void set_label(struct spec_parser *p, enum source_spec_kind kind,
		      const char *label)
{
	struct source_spec *s = p->s;

	s->kind = kind;
	if (p->strict)
		label = s->addresses.n ? s->addresses.v[0] : ADDRESS_KEYED;
	str_set(&s->label, label);
}

/*
 * Has the spec stand for the packs from a URL, now or later. For one that is
 * known, it also stands for what sessions read there, however that was spelled.
 */
static void add_packs_from(struct spec_parser *p, const char *url)
{
	char *address = pack_address(url);
	struct packs known = { 0 };
	bool plain = !p->strict;

	packs_named(p->store, p->cwd, url, PACK_BY_SOURCE, &known);
	EACH (pack, known)
		plain |= strings_has(&pack->addresses, address);
	if (known.n)
		add_address(p, xstrdup(address));
	if (p->keyed) {
		char *hidden = address_hide(&p->key, address);

		if (!strings_has(&p->s->addresses, hidden))
			strings_add_once(&p->s->packs, hidden);
		free(hidden);
	}
	if (plain && !strings_has(&p->s->addresses, address))
		strings_add_once(&p->s->packs, address);
	packs_release(&known);
	free(address);
}

/*
 * The source of the packs that a text may mean, or NULL. It loses a last @REF,
 * unless a pack's own source ends so.
 */
static char *source_meant(const struct spec_parser *p, const char *text)
{
	char *source = pack_source_url(text);
	char *unpinned = source ? pack_source_unpinned(source) : NULL;
	struct packs known = { 0 };

	if (source && !str_eq(source, unpinned))
		packs_named(p->store, p->cwd, source, PACK_BY_SOURCE, &known);
	if (known.n)
		str_set(&unpinned, source);
	packs_release(&known);
	free(source);
	return unpinned;
}

static void parse_web(struct spec_parser *p, const char *text)
{
	bool host = !strpbrk(text, "/?#");
	bool star = span_ends(span_of(text), "/*");
	const struct digest *key = p->keyed ? &p->key : NULL;
	char *url = address_tag_url(key, text, true), *address;

	/* A token that no session used is the user's own, and is ignored. */
	if (!is_on_record(p, SOURCE_WEB, url)) {
		free(url);
		url = address_tag_url(key, text, false);
	}
	address = address_of(SOURCE_WEB, url);
	if (star)
		address[address_page(address).n] = '\0';
	/* A host without a port stands for every port, and its subdomains. */
	if (star || (host && span_ends(span_of(address), "/:")))
		*strrchr(address, '/') = '\0';
	/* An address without tags stands for the page with any values. */
	address[address_indexed(address).n] = '\0';
	p->s->below = host || star;
	add_address(p, address);
	if (!host && !star) {
		char *source = source_meant(p, text);

		if (source && *source != '/')
			add_packs_from(p, source);
		free(source);
	}
	set_label(p, host ? SOURCE_SPEC_HOST : SOURCE_SPEC_URL, url);
	free(url);
}

/* A session may have read the file through a link, or by its real path. */
static void parse_file(struct spec_parser *p, const char *path)
{
	char *spellings[] = { xstrdup(path), path_real_dir(path),
			      path_real(path) };
	struct versions all = { 0 };
	struct stat st;

	for (size_t i = 0; i < LEN(spellings); i++)
		add_address(p, address_of(SOURCE_FILE, spellings[i]));
	p->s->below = true;
	set_label(p, SOURCE_SPEC_FILE, path);
	if (stat(path, &st) < 0 || S_ISDIR(st.st_mode))
		versions_latest(p->store, &all);
	EACH (v, all)
		if (path_below(v->path, spellings[2]) ||
		    path_below(v->logical_path, path))
			PUSH(p->s->addresses, address_of_skill(v->skill, 0));
	versions_release(&all);
	for (size_t i = 0; i < LEN(spellings); i++)
		free(spellings[i]);
}

/* An item that is one file is a file's source, under each of its addresses. */
static void parse_single_file(struct spec_parser *p, const struct version *v,
			      const char *path)
{
	struct versions copies = { 0 };

	parse_file(p, path ? path : v->logical_path);
	p->s->item = v->skill;
	copies_of(p->store, v->skill, &copies);
	EACH (copy, copies) {
		char *address = address_of_skill(copy->skill, 0);

		if (!path || copy->skill == v->skill)
			strings_add_once(&p->s->addresses, address);
		free(address);
	}
	versions_release(&copies);
}

/* `path` is NULL if the skill was given by name. It may name a side file. */
static void parse_skill(struct spec_parser *p, const struct version *v,
			bool numbered, const char *path)
{
	struct source_spec *s = p->s;
	char *real = path ? path_real_dir(path) : xstrdup("");
	struct buf label = { 0 };
	const char *file;

	s->kind = SOURCE_SPEC_SKILL;
	s->skill = v->skill;
	s->version = numbered ? v->number : 0;
	s->copies = !numbered && !path;
	if (numbered && strrchr(real, '@'))
		*strrchr(real, '@') = '\0';
	file = path_below(real, v->path);
	if (file && *file && !str_eq(file, SKILL_FILE))
		s->file = xstrdup(file);
	free(real);
	s->below = true;
	/* A session may have read the skill before it was recorded as one. */
	if (!numbered && !s->file)
		add_address(p, address_of(SOURCE_FILE, v->path));
	buf_adds(&label, v->kind == KIND_SKILL ? v->name : v->path);
	if (numbered)
		buf_addf(&label, "@%lld", (long long)v->number);
	if (s->file)
		buf_addf(&label, "/%s", s->file);
	s->label = buf_detach(&label);
}

/* As PLUGIN:NAME is written: what follows the colon is no port or path. */
static bool is_prefixed_name(const char *text)
{
	const char *colon = strchr(text, ':');

	return colon && text[0] != '[' && !strpbrk(text, "/?#") &&
	       colon[1 + strspn(colon + 1, "0123456789")];
}

static bool looks_like_host(const char *text)
{
	struct span host = { text, strcspn(text, "/?#") };

	return host.n && !is_prefixed_name(text) && !is_one_of(text[0], ".~") &&
	       !span_has(host, "@") && !span_has(host, " ") &&
	       (span_has(host, ".") || span_has(host, ":") ||
		span_is(host, "localhost"));
}

static bool is_file(const struct spec_parser *p, const char *path)
{
	return path &&
	       (access(path, F_OK) == 0 || is_on_record(p, SOURCE_FILE, path));
}

/*
 * A failed lookup of a skill reads every skill, to suggest a name. This test
 * spares that cost for text that plainly names something else.
 */
static bool is_no_skill(const struct spec_parser *p, const char *text,
			const char *path)
{
	char *real = path ? path_real(path) : NULL;
	struct versions named = { 0 };
	struct version enclosing = { 0 };
	bool none;

	versions_named(p->store, text, &named);
	if (named.n || str_eq(text, SKILL_FILE))
		none = false;
	else if (strchr(text, '/'))
		none = real && is_on_record(p, SOURCE_FILE, path) &&
		       !select_enclosing(p->store, real, &enclosing);
	else
		none = looks_like_host(text) ||
		       is_on_record(p, SOURCE_TOOL, text);
	versions_release(&named);
	version_release(&enclosing);
	free(real);
	return none;
}

/*
 * Parses text that names no skill. False if it names nothing else either, as
 * with a package's @scope/name.
 */
static bool parse_other(struct spec_parser *p, const char *text,
			const char *path)
{
	bool file = is_file(p, path);

	/* A folder that mirrors a web site is often named after the host. */
	if (looks_like_host(text) &&
	    (!file || is_on_record(p, SOURCE_WEB, text))) {
		parse_web(p, text);
	} else if (is_on_record(p, SOURCE_TOOL, text) && !strchr(text, '/')) {
		add_address(p, address_of(SOURCE_TOOL, text));
		set_label(p, SOURCE_SPEC_TOOL, text);
	} else if (file || (path && strchr(text, '/') && text[0] != '@')) {
		parse_file(p, path);
	} else {
		return false;
	}
	return true;
}

static size_t count_skills(const struct packs *list)
{
	size_t most = 0;

	EACH (pack, *list)
		most = MAX(most, pack->members.n + pack->leftovers.n);
	return most;
}

/* Is a skill of this name the top folder of one of these packs? */
static bool is_on_top(struct store *store, const struct packs *list,
		      const char *name)
{
	bool top = false;

	EACH (pack, *list) {
		const struct pack_member *m = pack_member_at(pack, "");
		struct version v = { 0 };

		top |= m && version_latest(store, m->skill, &v) &&
		       (str_eq(v.name, name) || str_eq(v.declared, name));
		version_release(&v);
	}
	return top;
}

static bool is_one_source(const struct packs *list)
{
	EACH (pack, *list)
		if (!packs_share_source(pack, list->v) &&
		    (!pack->market || !str_eq(pack->market, list->v->market) ||
		     !str_eq(pack->name, list->v->name) ||
		     (pack->source && list->v->source)))
			return false;
	return true;
}

/*
 * A plugin's source may be a market that has other plugins too, and a project's
 * folder has much that is no part of its skills. So neither stands for a pack.
 */
static int parse_packs(struct spec_parser *p, const struct packs *list,
		       const char *text)
{
	struct source_spec *s = p->s;
	const struct pack *first = list->v;

	if (!is_one_source(list))
		return packs_raise_ambiguous(p->store, list, text);
	s->kind = SOURCE_SPEC_PACK;
	s->below = true;
	s->label = xformat("%s%s%s", first->name, first->market ? "@" : "",
			   first->market ? first->market : "");
	EACH (pack, *list) {
		strings_add_once(&s->packs, pack->key);
		if (pack->folder && (pack->record || pack_member_at(pack, "")))
			add_address(p, address_of(SOURCE_FILE, pack->folder));
		if (!pack->market && pack->source && pack->addresses.n &&
		    span_has(span_take(span_of(pack->addresses.v[0]),
				       strlen(ADDRESS_KEYED "web/")),
			     "web/"))
			strings_add_once(&s->addresses, pack->addresses.v[0]);
	}
	return 0;
}

/* Is there a skill at this real path, with other skills inside it? */
static bool has_inner_skills(struct store *store, const char *real)
{
	struct versions all = { 0 };
	struct version v;
	bool has = false;

	if (version_at_path(store, real, &v))
		versions_latest(store, &all);
	EACH (inner, all)
		has |= path_below(inner->path, real) &&
		       !str_eq(inner->path, real) &&
		       (inner->change != CHANGE_REMOVED || inner->operation);
	versions_release(&all);
	version_release(&v);
	return has;
}

/*
 * Parses the folder of a pack, or that of a skill with others inside it. False
 * for any other path, and for a pack that is just one skill.
 */
static bool parse_pack_folder(struct spec_parser *p, const char *path)
{
	char *real = path_real(path);
	bool nested = has_inner_skills(p->store, real), found;
	struct packs list = { 0 };

	packs_named(p->store, p->cwd, path, PACK_BY_FOLDER, &list);
	found = nested || count_skills(&list) > 1 ||
		(list.n && !pack_member_at(list.v, ""));
	if (found)
		parse_file(p, path);
	EACH (pack, list)
		if (found)
			strings_add_once(&p->s->packs, pack->key);
	EACH (address, p->s->addresses)
		if (nested && span_starts(span_of(*address), ADDRESS_SKILL))
			strings_add(&p->s->packs, *address);
	packs_release(&list);
	free(real);
	return found;
}

/* Parses OWNER/NAME. Returns SELECT_UNKNOWN if no pack has such a source. */
static int parse_short_source(struct spec_parser *p, const char *text)
{
	char *url = source_meant(p, text);
	struct packs list = { 0 };
	int rc = 0;

	if (url)
		packs_named(p->store, p->cwd, url, PACK_BY_SOURCE, &list);
	if (list.n) {
		parse_web(p, url);
	} else {
		packs_named(p->store, p->cwd, text,
			    PACK_BY_SOURCE | PACK_BY_NAME, &list);
		rc = list.n ? parse_packs(p, &list, text) : SELECT_UNKNOWN;
	}
	packs_release(&list);
	free(url);
	return rc;
}

/*
 * A skill outranks a pack of its name, unless it is that pack's top folder.
 * Returns SELECT_UNKNOWN if the text is not taken for a pack.
 */
static int parse_pack_name(struct spec_parser *p, const char *text)
{
	struct versions skills = { 0 };
	struct packs list = { 0 };
	int rc = SELECT_UNKNOWN;

	packs_named(p->store, p->cwd, text, PACK_BY_NAME, &list);
	if (list.n)
		versions_named(p->store, text, &skills);
	if (list.n && (!skills.n || (count_skills(&list) > 1 &&
				     is_on_top(p->store, &list, text))))
		rc = parse_packs(p, &list, text);
	else if (count_skills(&list) > 1)
		log_note("'%s' is taken for the skill; its pack is '%s:%s'",
			 text, list.v->installer, text);
	versions_release(&skills);
	packs_release(&list);
	return rc;
}

/* Returns SELECT_UNKNOWN if the text names no pack. */
static int parse_pack(struct spec_parser *p, const char *text, const char *path)
{
	if (!strchr(text, '/') && !str_in(text, ". .. ~"))
		return is_on_record(p, SOURCE_WEB, text) ||
				       is_on_record(p, SOURCE_TOOL, text)
			       ? SELECT_UNKNOWN
			       : parse_pack_name(p, text);
	if (path && parse_pack_folder(p, path))
		return 0;
	return is_file(p, path) ? SELECT_UNKNOWN : parse_short_source(p, text);
}

static bool is_revision(const struct spec_parser *p, const char *text)
{
	int64_t number;
	struct pack pack;

	pack_select(p->store, p->cwd, text, &pack, &number);
	pack_release(&pack);
	return number;
}

/* Of the copies that have a version, the others descend from the first. */
static void take_original(struct store *s, struct version *v)
{
	struct version first;

	if (item_version_numbered(s, copy_item(s, v->skill), v->number,
				  &first) &&
	    digest_eq(&first.tree, &v->tree)) {
		version_release(v);
		*v = first;
	} else {
		version_release(&first);
	}
}

/* `found` is what select_version() returned. */
static int raise_unknown(const struct spec_parser *p, const char *text,
			 int found)
{
	select_raise(p->store, p->cwd, text);
	if (found == SELECT_UNKNOWN)
		error_missing("for a package, a phrase or a SHA-256, use "
			      "--containing");
	return -1;
}

static int parse_local(struct spec_parser *p, const char *text)
{
	char *path = path_absolute(p->cwd, text);
	bool is_path = strchr(text, '/'), numbered = false;
	struct version v = { 0 };
	int rc;

	/* In a skill's own folder, any relative path would name the skill. */
	if (is_path && looks_like_host(text) && !is_file(p, path)) {
		parse_web(p, text);
		free(path);
		return 0;
	}
	if ((rc = parse_pack(p, text, path)) != SELECT_UNKNOWN) {
		free(path);
		return rc;
	}
	if (!is_no_skill(p, text, path))
		rc = select_version(p->store, p->cwd, text, &v, &numbered);
	if (rc == 0 && numbered)
		take_original(p->store, &v);
	if (rc == 0 && v.kind != KIND_SKILL && !numbered)
		parse_single_file(p, &v, is_path ? path : NULL);
	else if (rc == 0)
		parse_skill(p, &v, numbered, is_path ? path : NULL);
	else if (rc == SELECT_UNKNOWN && parse_other(p, text, path))
		rc = 0;
	else if (rc == SELECT_UNKNOWN && is_revision(p, text))
		rc = error_invalid("a pack is a source with all its revisions; "
				   "leave out '%s', or take back one update "
				   "with 'restore'",
				   strrchr(text, '@'));
	else
		rc = raise_unknown(p, text, rc);
	version_release(&v);
	free(path);
	return rc;
}

/* Advisories spell a host as evil[.]example. The caller frees the result. */
static char *refang(const struct spec_parser *p, const char *text)
{
	struct view given = { .text = span_of(text) }, refanged;
	char *plain, *path = path_absolute(p->cwd, text);

	view_refanged(&refanged, &given);
	plain = span_dup(refanged.text);
	if (refanged.differs && (!looks_like_host(plain) || is_file(p, path)))
		str_set(&plain, text);
	view_release(&refanged);
	free(path);
	return plain;
}

int source_spec_parse(struct source_spec *s, struct store *store,
		      const struct settings *settings, const char *cwd,
		      const char *given)
{
	struct spec_parser p = { s, store, cwd, .strict = settings->strict };
	char *text, *path, *remote;
	int rc = 0;

	*s = (struct source_spec){ 0 };
	p.keyed = fingerprint_key_read(store, &p.key);
	text = refang(&p, given);
	path = url_file_path(text);
	remote = git_remote_ssh_url(text);
	if (!span_trim(span_of(text)).n || (path && *path != '/')) {
		rc = error_invalid("name a URL, a host, a file or a skill");
	} else if (span_starts(span_of(text), ADDRESS_KEYED) ||
		   span_starts(span_of(text), ADDRESS_FORGOTTEN)) {
		s->kind = span_has(span_of(text), ":web/") ? SOURCE_SPEC_URL
			  : span_has(span_of(text), ":tool/")
				  ? SOURCE_SPEC_TOOL
				  : SOURCE_SPEC_FILE;
		s->label = xstrdup(text);
		PUSH(s->addresses, address_of(SOURCE_FILE, text));
	} else if (remote || (!path && url_is(text))) {
		parse_web(&p, remote ? remote : text);
	} else {
		rc = parse_local(&p, path ? path : text);
	}
	if (rc == 0)
		source_spec_load(s, store);
	free(remote);
	free(path);
	free(text);
	return rc;
}
