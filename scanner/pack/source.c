#include "scanner/pack/source.h"

#include "scanner/git/remote.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

/* HOST:PORT/PATH is a web address, although git would take it for ssh. */
static bool has_port(const char *text, size_t host)
{
	size_t digits = strspn(text + host + 1, "0123456789");

	return digits && !memchr(text, '@', host) &&
	       (!text[host + 1 + digits] || text[host + 1 + digits] == '/');
}

static char *full_url(const char *text)
{
	struct span first = { text, strcspn(text, ":/") };
	char end = text[first.n];

	if (url_is(text))
		return xstrdup(text);
	if (!first.n || !end || is_one_of(*text, ".~"))
		return NULL;
	if (end == ':' && span_in(first, "github gitlab"))
		return xformat("https://%.*s.com/%s", (int)first.n, text,
			       text + first.n + 1);
	if (end == ':' && !has_port(text, first.n))
		return xstrdup(text);
	if (end == ':' || span_has(first, ".") || span_is(first, "localhost"))
		return xformat("https://%s", text);
	return xformat("https://github.com/%s", text);
}

char *pack_source_url(const char *text)
{
	char *url = full_url(text), *clean;

	if (!url)
		return NULL;
	clean = url_file_path(url);
	if (!clean)
		clean = git_remote_clean(url);
	free(url);
	return clean;
}

/* Is it the path of an archive, as in /archive/refs/tags/v1.tar.gz? */
static bool is_archive(struct span path)
{
	static const char *const ends[] = { ".zip", ".tar", ".tar.gz", ".tgz",
					    ".tar.bz2" };

	for (size_t i = 0; i < LEN(ends); i++)
		if (span_ends(path, ends[i]))
			return true;
	return false;
}

/*
 * Does `rest`, which starts with a slash, show files of the repository before
 * it? Groups may nest, and a group or a repository may have any name. So most
 * words count only after OWNER/NAME (`shallow`) or after GitLab's "/-".
 */
static bool shows_files(struct span host, struct span rest, bool shallow)
{
	bool marked = span_starts(rest, "/-/");
	struct span word;

	if (span_starts(rest, "/src/branch/") ||
	    span_starts(rest, "/src/tag/") || span_starts(rest, "/src/commit/"))
		return true;
	rest = span_skip(rest, marked ? strlen("/-/") : 1);
	if (!span_cut(&rest, '/', &word) || !rest.n)
		return false;
	if (span_is(word, "tree"))
		return true;
	if (!marked && (!shallow || span_is(host, "gitlab.com")))
		return false;
	if (span_is(host, "bitbucket.org") && span_in(word, "src get"))
		return true;
	return span_in(word, "tarball zipball") ||
	       (span_in(word, "blob raw") && span_has(rest, "/")) ||
	       (span_is(word, "archive") && is_archive(rest));
}

char *pack_source_key(const char *source)
{
	char *key = git_remote_key(source), *at = key, *moved;
	struct span host = { key, strcspn(key, "/") };
	bool files_only =
		span_in(host, "raw.githubusercontent.com codeload.github.com");

	if (*key == '/')
		return key;
	/* The third slash ends HOST/OWNER/NAME. */
	for (int slash = 1; (at = strchr(at, '/')); slash++, at++)
		if (slash >= 3 && (files_only || shows_files(host, span_of(at),
							     slash == 3))) {
			*at = '\0';
			if (span_ends(span_of(key), ".git"))
				*strrchr(key, '.') = '\0';
			break;
		}
	if (!files_only || !at)
		return key;
	moved = xformat("github.com%s", key + host.n);
	free(key);
	return moved;
}

char *pack_source_unpinned(const char *source)
{
	const char *path = url_is(source) ? strstr(source, "://") + 3 : source;
	const char *at = path + strcspn(path, ":/");

	/* A name may start with "@", as npm's scopes do. */
	while (*at && *at != '#' && (*at != '@' || is_one_of(at[-1], ":/")))
		at++;
	return span_dup((struct span){ source, (size_t)(at - source) });
}

char *pack_address(const char *source)
{
	char *key = pack_source_key(source);
	char *url = xformat("https://%s", key);
	char *address = *key == '/' ? address_of(SOURCE_FILE, key)
				    : address_of(SOURCE_WEB, url);

	free(url);
	free(key);
	return address;
}
