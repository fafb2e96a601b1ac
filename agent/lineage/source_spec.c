#include "agent/lineage/source_spec.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/fingerprint_key.h"
#include "agent/store/select.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

static const char *const kind_names[SOURCE_SPEC_KINDS] = {
	"url", "host", "file", "skill", "tool", "text",
};

struct spec_parser {
	struct source_spec *s;
	struct store *store;
	const char *cwd;
	bool strict, keyed;
	struct digest key;
};

const char *source_spec_kind_name(enum source_spec_kind kind)
{
	return kind_names[kind];
}

void source_spec_release(struct source_spec *s)
{
	free(s->label);
	free(s->file);
	free(s->matches.v);
	strings_release(&s->addresses);
	*s = (struct source_spec){ 0 };
}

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
	buf_adds(&label, v->name);
	if (numbered)
		buf_addf(&label, "@%lld", (long long)v->number);
	if (s->file)
		buf_addf(&label, "/%s", s->file);
	s->label = buf_detach(&label);
}

static bool looks_like_host(const char *text)
{
	struct span host = { text, strcspn(text, "/?#") };

	return host.n && !is_one_of(text[0], ".~") && !span_has(host, "@") &&
	       !span_has(host, " ") &&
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

/* Parses text that names no skill. False if it names nothing else either. */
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
	} else if (file || (path && strchr(text, '/'))) {
		parse_file(p, path);
	} else {
		return false;
	}
	return true;
}

static int parse_local(struct spec_parser *p, const char *text)
{
	char *path = path_absolute(p->cwd, text);
	bool is_path = strchr(text, '/'), numbered = false;
	struct version v = { 0 };
	int rc = SELECT_UNKNOWN;

	/* In a skill's own folder, any relative path would name the skill. */
	if (is_path && looks_like_host(text) && !is_file(p, path)) {
		parse_web(p, text);
		free(path);
		return 0;
	}
	if (!is_no_skill(p, text, path))
		rc = select_version(p->store, p->cwd, text, &v, &numbered);
	if (rc == 0)
		parse_skill(p, &v, numbered, is_path ? path : NULL);
	else if (rc == SELECT_UNKNOWN && parse_other(p, text, path))
		rc = 0;
	else
		rc = select_raise(p->store, p->cwd, text);
	version_release(&v);
	free(path);
	return rc;
}

/* Makes a URL of Git's USER@HOST:PATH. NULL for any other text. */
static char *remote_url(const char *text)
{
	size_t at = strcspn(text, "@/:"), n;
	const char *host = text + at + 1;

	if (!at || text[at] != '@')
		return NULL;
	n = strcspn(host, "@/:");
	if (!n || host[n] != ':')
		return NULL;
	return xformat("ssh://%.*s/%s", (int)n, host,
		       host + n + strspn(host + n, ":/"));
}

int source_spec_parse(struct source_spec *s, struct store *store,
		      const struct settings *settings, const char *cwd,
		      const char *text)
{
	struct spec_parser p = { s, store, cwd, .strict = settings->strict };
	char *path = url_file_path(text), *remote = remote_url(text);
	int rc = 0;

	*s = (struct source_spec){ 0 };
	p.keyed = fingerprint_key_read(store, &p.key);
	if (!span_trim(span_of(text)).n || (path && *path != '/')) {
		rc = error_invalid("name a URL, a host, a file or a skill");
	} else if (span_starts(span_of(text), ADDRESS_KEYED)) {
		s->kind = span_has(span_of(text), ":web/") ? SOURCE_SPEC_URL
			  : span_has(span_of(text), ":tool/")
				  ? SOURCE_SPEC_TOOL
				  : SOURCE_SPEC_FILE;
		s->label = xstrdup(text);
		strings_add(&s->addresses, text);
	} else if (remote || (!path && url_is(text))) {
		parse_web(&p, remote ? remote : text);
	} else {
		rc = parse_local(&p, path ? path : text);
	}
	free(remote);
	free(path);
	return rc;
}

bool source_spec_has(const struct source_spec *s, const char *address)
{
	EACH (known, s->addresses)
		if (s->below ? path_below(address, *known) != NULL
			     : address_covers(*known, address))
			return true;
	return false;
}

bool source_spec_has_skill(const struct source_spec *s, int64_t skill)
{
	char *address = address_of_skill(skill, 0);
	bool has = skill == s->skill ? !s->version && !s->file
				     : source_spec_has(s, address);

	free(address);
	return has;
}

const char *source_spec_blind_cause(const struct source_spec *s,
				    struct store *store)
{
	const char *keyed = s->kind <= SOURCE_SPEC_HOST	  ? ADDRESS_KEYED "web"
			    : s->kind == SOURCE_SPEC_FILE ? ADDRESS_KEYED "file"
			    : s->kind == SOURCE_SPEC_TOOL ? ADDRESS_KEYED "tool"
							  : NULL;

	if (!keyed || !source_index_has(store, keyed) ||
	    (s->addresses.n == 1 && str_eq(s->label, s->addresses.v[0]) &&
	     source_index_has(store, s->label)))
		return NULL;
	if (fingerprint_key_check(store))
		return "the key cannot be read, so sources that were recorded "
		       "under strict privacy cannot be looked up";
	if (chain_count(store, ENTRY_KEY))
		return "the key has been replaced, so sources that were "
		       "recorded under strict privacy before that cannot be "
		       "looked up";
	return NULL;
}

json_object *source_spec_encode(const struct source_spec *s)
{
	json_object *o = json_object_new_object(), *list = NULL;

	json_set_str(o, "kind", source_spec_kind_name(s->kind));
	json_set_str(o, "label", s->label);
	json_set_strings(o, "addresses", &s->addresses);
	json_set_bool(o, "below", s->below);
	if (s->skill) {
		json_set_int(o, "skill", s->skill);
		json_set_int(o, "version", s->version);
		json_set_str(o, "file", s->file);
	}
	if (s->matches.n)
		list = json_set_array(o, "sighted");
	EACH (line, s->matches) {
		json_object *row = json_add(list, json_object_new_array());
		const int64_t n[] = { line->skill, line->at.version,
				      (int64_t)line->at.file,
				      (int64_t)line->at.line + 1, line->score };

		for (size_t i = 0; i < LEN(n); i++)
			json_add(row, json_object_new_int64(n[i]));
		json_add(row, json_object_new_string(link_name(line->link)));
	}
	return o;
}

bool source_spec_decode(struct source_spec *s, json_object *o)
{
	*s = (struct source_spec){ .label = span_dup(json_text(o, "label")),
				   .below = json_true(o, "below"),
				   .skill = json_int(o, "skill"),
				   .version = json_int(o, "version") };
	str_set(&s->file, json_str(o, "file"));
	JSON_EACH (address, json_get(o, "addresses"))
		PUSH(s->addresses, span_dup(json_text(address.v, "")));
	JSON_EACH (row, json_get(o, "sighted")) {
		enum link link = link_named(json_str(json_at(row.v, 5), ""));
		struct line_id at;
		int64_t n[5];

		for (size_t i = 0; i < LEN(n); i++)
			n[i] = json_int(json_at(row.v, i), "");
		at = (struct line_id){ n[1], (size_t)n[2], (size_t)n[3] - 1 };
		PUSH(s->matches,
		     (struct matched_line){ n[0], at, link, (int)n[4] });
	}
	while (s->kind < SOURCE_SPEC_TEXT &&
	       !json_is(o, "kind", kind_names[s->kind]))
		s->kind++;
	return json_is(o, "kind", kind_names[s->kind]);
}
