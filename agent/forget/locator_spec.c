#include "agent/forget/locator_spec.h"

#include <limits.h>
#include <strings.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/percent.h"
#include "scanner/git/remote.h"
#include "scanner/pack/source.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

/* What sets a locator apart in prose, and what may follow one there. */
#define SEPARATORS "\"'`<>()[]"
#define PUNCTUATION ".,;:!?"

/* Longer than any locator that is stored, with its escapes. */
#define LOCATOR_MAX ((size_t)4 * PATH_MAX)

/* The URL that a text spells, with or without a scheme, or NULL. */
static char *url_of(const char *text, bool bare)
{
	char *url = url_is(text) ? xstrdup(text) : git_remote_ssh_url(text);
	size_t n = strcspn(text, "/?#");

	if (url)
		return url;
	if (!bare || !n || is_one_of(*text, ".~") || strcspn(text, "@ ") < n ||
	    (strcspn(text, ".:") >= n && strncmp(text, "localhost/", 10) != 0))
		return NULL;
	return xformat("https://%s", text);
}

bool locator_is_url(const char *text)
{
	char *url = url_of(text, false);
	bool is_url = url;

	free(url);
	return is_url;
}

/* As for `descendants`: a host has its subdomains and ports. */
static void set_page(struct locator_spec *s, const char *text, const char *url)
{
	bool host = !strpbrk(text, "/?#@");
	bool star = span_ends(span_of(text), "/*");
	char *address = address_of(SOURCE_WEB, url);

	s->page = address_folded(address);
	free(address);
	if (star || (host && span_ends(span_of(s->page), "/:")))
		*strrchr(s->page, '/') = '\0';
	s->below = host || star;
}

/* A session may have read the file through a link, or by its real path. */
static void add_spellings(struct locator_spec *s, const char *path)
{
	char *real[] = { path_real_dir(path), path_real(path) };

	strings_add(&s->paths, path);
	for (size_t i = 0; i < LEN(real); i++) {
		strings_add_once(&s->paths, real[i]);
		free(real[i]);
	}
}

int locator_spec_parse(struct locator_spec *s, const char *text)
{
	char *file = url_file_path(text);
	char *url = file ? NULL : url_of(text, true);
	char *path = path_from_cwd(file ? file : text);
	struct stat st;
	int rc = 0;

	/* Installers take OWNER/NAME for a repository. */
	if (!url && !file && strchr(text, '/') == strrchr(text, '/'))
		url = pack_source_url(text);
	*s = (struct locator_spec){ 0 };
	str_set(&s->home, path_home());
	if (span_starts(span_of(text), ADDRESS_KEYED) ||
	    span_starts(span_of(text), ADDRESS_FORGOTTEN)) {
		rc = error_invalid("'%s' is a keyed hash already", text);
	} else if (!span_trim(span_of(text)).n || (file && *file != '/') ||
		   (!url && !path)) {
		rc = error_invalid("name a URL, a host, a file or a folder");
	} else {
		if (url && (locator_is_url(text) || !path ||
			    file_lstat(path, &st) < 0))
			set_page(s, text, url);
		if (path && (file || !locator_is_url(text)))
			add_spellings(s, path);
	}
	if (strings_has(&s->paths, "/") || str_eq(s->page, "web"))
		rc = error_invalid("'%s' would stand for every %s", text,
				   s->page ? "URL" : "path");
	free(file);
	free(url);
	free(path);
	return rc;
}

void locator_spec_release(struct locator_spec *s)
{
	free(s->page);
	free(s->home);
	strings_release(&s->paths);
	*s = (struct locator_spec){ 0 };
}

void locator_spec_encode(json_object *o, const struct locator_spec *s)
{
	json_object *paths = json_set_array(o, "paths");

	EACH (path, s->paths)
		json_add(paths, json_escaped(span_of(*path)));
	if (s->page)
		json_set_bytes(o, "page", s->page);
	if (s->home)
		json_set_bytes(o, "home", s->home);
	json_set_bool(o, "below", s->below);
}

void locator_spec_decode(struct locator_spec *s, json_object *o)
{
	*s = (struct locator_spec){ .below = json_true(o, "below") };
	JSON_EACH (path, json_get(o, "paths"))
		PUSH(s->paths, json_bytes(path.v, ""));
	if (json_get(o, "page"))
		s->page = json_bytes(o, "page");
	if (json_get(o, "home"))
		s->home = json_bytes(o, "home");
}

/* A run of letters and digits is the same in every spelling, but for case. */
static void add_longest_word(struct strings *words, struct span rest)
{
	struct span longest = { "", 0 };

	while (rest.n) {
		struct span word = span_word(rest, "");

		if (word.n > longest.n)
			longest = word;
		rest = span_skip(rest, word.n + 1);
	}
	PUSH(*words, span_dup(longest));
}

void locator_finder_init(struct locator_finder *f,
			 const struct locator_spec *spec)
{
	*f = (struct locator_finder){ .spec = spec };
	if (spec->page)
		add_longest_word(&f->words, span_between(span_of(spec->page),
							 "web", "/:"));
	EACH (path, spec->paths) {
		bool is_home = spec->home && path_below(spec->home, *path);

		PUSH(f->files, address_of(SOURCE_FILE, *path));
		add_longest_word(&f->words,
				 span_of(is_home ? "" : path_base(*path)));
	}
}

void locator_finder_release(struct locator_finder *f)
{
	strings_release(&f->words);
	strings_release(&f->files);
	strings_release(&f->indirect);
	strings_release(&f->names);
}

/* A quick test, which most texts fail. */
static bool has_word(const struct locator_finder *f, struct span text)
{
	EACH (word, f->words) {
		size_t n = strlen(*word);

		for (size_t i = 0; i + n <= text.n; i++)
			if (!n || ((text.p[i] | 32) == (**word | 32) &&
				   strncasecmp(text.p + i, *word, n) == 0))
				return true;
	}
	return false;
}

static bool has_address(struct locator_finder *f, const char *address)
{
	char *page = address_folded(address);
	const char *under =
		f->spec->page ? path_below(page, f->spec->page) : NULL;
	bool has = (under && (!*under || f->spec->below)) ||
		   strings_has(&f->indirect, page);

	f->saw_below |= under && !has;
	EACH (file, f->files)
		has |= path_below(page, *file) != NULL;
	free(page);
	return has;
}

bool locator_has_path(const struct locator_finder *f, const char *path)
{
	EACH (known, f->spec->paths)
		if (path_below(path, *known))
			return true;
	return false;
}

/* Sets the hit's address, if the spec has it. */
static bool try_address(struct locator_finder *f, enum source_kind kind,
			const char *locator, struct locator_hit *hit)
{
	char *address = address_of(kind, locator);

	if (!has_address(f, address)) {
		free(address);
		return false;
	}
	hit->address = address;
	return true;
}

/* Some entries write a path's odd bytes as %XX. */
static bool try_path(struct locator_finder *f, const char *path,
		     struct locator_hit *hit)
{
	struct buf decoded = { 0 };

	percent_decode(&decoded, span_of(path));
	if (try_address(f, SOURCE_FILE, path, hit))
		hit->path = xstrdup(path);
	else if (try_address(f, SOURCE_FILE, buf_str(&decoded), hit))
		hit->path = buf_detach(&decoded);
	buf_release(&decoded);
	return hit->path;
}

/* An archive's, a proxy's or a redirect's URL has another within it. */
static bool leads_to_page(struct locator_finder *f, const char *url)
{
	struct locator_hit inner = { 0 };
	struct buf text = { 0 };
	struct span rest;

	percent_decode(&text, span_of(strstr(url, "://") + 3));
	for (rest = buf_span(&text); rest.n && !inner.address;) {
		size_t ends[2];

		rest = span_skip(rest, span_find(rest, "://") + 3);
		ends[0] = rest.n;
		ends[1] = span_find(rest, "&");
		for (size_t i = 0; rest.n && i < LEN(ends); i++) {
			char *one =
				xformat("https://%.*s", (int)ends[i], rest.p);

			if (!inner.address)
				try_address(f, SOURCE_WEB, one, &inner);
			free(one);
		}
	}
	buf_release(&text);
	if (!inner.address)
		return false;
	free(inner.address);
	return true;
}

static void try_url(struct locator_finder *f, const char *url,
		    struct locator_hit *hit)
{
	if (try_address(f, SOURCE_WEB, url, hit) || strpbrk(url, " \t\n") ||
	    !leads_to_page(f, url))
		return;
	hit->address = address_of(SOURCE_WEB, url);
	PUSH(f->indirect, address_folded(hit->address));
}

/* Is all of the text a locator or an address that the spec has? */
static bool try_text(struct locator_finder *f, struct span whole,
		     bool file_names, struct locator_hit *hit)
{
	char *text, *other = NULL;

	*hit = (struct locator_hit){ .text = whole };
	if (whole.n > LOCATOR_MAX || memchr(whole.p, '\n', whole.n) ||
	    !has_word(f, whole))
		return false;
	text = span_dup(whole);
	if (*text == '/') {
		try_path(f, text, hit);
	} else if (span_starts(whole, "~/") && f->spec->home) {
		try_path(f, other = path_join(f->spec->home, text + 2), hit);
	} else if ((other = url_file_path(text))) {
		try_path(f, other, hit);
	} else if (!file_names &&
		   span_in(span_word(whole, ""), "web file tool") &&
		   text[span_word(whole, "").n] == '/') {
		/* A program that was named by its path counts as that file. */
		other = *text == 't' ? xformat("file%s", text + 4)
				     : xstrdup(text);
		hit->is_address = has_address(f, other);
		str_set(&hit->address, hit->is_address ? other : NULL);
	} else if (f->spec->page && (other = url_of(text, !file_names))) {
		try_url(f, other, hit);
	}
	free(other);
	free(text);
	return hit->address;
}

static bool is_separator(int c)
{
	return !c || is_space(c) || is_one_of(c, SEPARATORS);
}

/* The word that starts the text. One of the spec's paths may have spaces. */
static struct span first_word(const struct locator_finder *f, struct span text)
{
	size_t least = 0, n;

	EACH (path, f->spec->paths)
		if (span_starts(text, *path))
			least = MAX(least, strlen(*path));
	for (n = least; n < text.n && !is_separator(text.p[n]); n++)
		continue;
	while (n > least && is_one_of(text.p[n - 1], PUNCTUATION))
		n--;
	return span_take(text, n);
}

bool locator_find(struct locator_finder *f, struct span text, bool file_names,
		  struct locator_hit *hit)
{
	if (!has_word(f, text))
		return false;
	if (try_text(f, text, file_names, hit))
		return true;
	/* A locator that fills its text is not made of words. */
	if (text.n && text.p[0] == '/' && !span_has(text, " "))
		return false;
	for (size_t i = 0; i < text.n; i++) {
		struct span word;

		if (i && !is_separator(text.p[i - 1]))
			continue;
		word = first_word(f, span_skip(text, i));
		if (word.n && word.n < text.n &&
		    try_text(f, word, file_names, hit))
			return true;
	}
	return false;
}

/* The address and the name that a repository has, whatever its spelling. */
static void note_repository(struct locator_finder *f, const char *source,
			    const char *address)
{
	char *key = pack_source_key(source), *page = address_folded(address);
	const char *name = *key == '/' ? NULL : strchr(key, '/');

	strings_add_once(&f->indirect, page);
	if (name)
		strings_add_once(&f->names, name + 1);
	free(key);
	free(page);
}

bool locator_find_repository(struct locator_finder *f, struct span text,
			     struct locator_hit *hit)
{
	char *source = span_dup(text), *address = NULL;
	bool saw_below = f->saw_below;

	if (try_text(f, text, false, hit) && hit->is_address) {
		free(source);
		return true;
	}
	if (*source == '/' || locator_is_url(source))
		address = pack_address(hit->path ? hit->path : source);
	if (address && (hit->address || has_address(f, address))) {
		note_repository(f, source, address);
		str_set(&hit->address, address);
		f->saw_below = saw_below;
	}
	free(address);
	free(source);
	return hit->address;
}
