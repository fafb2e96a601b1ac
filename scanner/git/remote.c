#include "scanner/git/remote.h"

#include "scanner/base/percent.h"
#include "scanner/text/url.h"

/* The length of "HELPER::", by which git names a program to run; or 0. */
static size_t helper_length(const char *url)
{
	size_t n = span_word(span_of(url), "+.-").n;

	return n && span_starts(span_of(url + n), "::") ? n + 2 : 0;
}

/* Is it [USER@]HOST:PATH? Git takes all else without a scheme for a path. */
static bool is_scp(const char *url)
{
	return !url_is(url) && strcspn(url, ":") < strcspn(url, "/");
}

/*
 * Skips a user and a password. A password may hold '/' and '@' unescaped, so
 * after "USER:" this goes to the last '@' of all.
 */
static const char *skip_user(const char *rest)
{
	struct span start = { rest, strcspn(rest, "/") };
	const char *colon = memchr(rest, ':', start.n);
	size_t at;

	if (colon && *rest != '[' && !span_has(start, "@") &&
	    colon + 1 + strspn(colon + 1, "0123456789") < rest + start.n)
		start = span_of(rest);
	at = span_find_last(start, "@");
	return at < start.n ? rest + at + 1 : rest;
}

/* A query is no part of a repository's name, and may well be a token. */
static char *clean_url(const char *url)
{
	const char *rest = strstr(url, "://") + strlen("://");
	const char *host = skip_user(rest);
	char *bare = xformat("%.*s%.*s", (int)(rest - url), url,
			     (int)strcspn(host, "?#"), host);
	char *clean = url_redact(bare);

	free(bare);
	return clean;
}

char *git_remote_clean(const char *url)
{
	size_t helper = helper_length(url);
	char *inner, *clean;

	if (!helper && url_is(url))
		return clean_url(url);
	if (!helper && is_scp(url)) {
		const char *host = skip_user(url);

		/* "git" is the same for everyone, and ssh needs it. */
		return xstrdup(host == url + strlen("git@") &&
					       span_starts(span_of(url), "git@")
				       ? url
				       : host);
	}
	if (!helper)
		return xstrdup(url);
	inner = url_is(url + helper) ? clean_url(url + helper) : NULL;
	clean = xformat("%.*s%s", (int)helper, url, inner ? inner : "REDACTED");
	free(inner);
	return clean;
}

char *git_remote_ssh_url(const char *url)
{
	size_t user = strcspn(url, "@:");
	const char *host, *path;

	if (!is_scp(url) || !user || url[user] != '@')
		return NULL;
	host = url + user + 1;
	path = strchr(host, ':');
	if (path == host || memchr(host, '@', (size_t)(path - host)))
		return NULL;
	return xformat("ssh://%.*s/%s", (int)(path - host), host,
		       path + strspn(path, ":/"));
}

char *git_remote_path(const char *url)
{
	if (strncasecmp(url, "git+file://", strlen("git+file://")) == 0)
		url += strlen("git+");
	if (url_is(url))
		return url_file_path(url);
	return *url && !is_scp(url) ? xstrdup(url) : NULL;
}

static struct span without_suffix(struct span path)
{
	while (path.n > 1 && span_ends(path, "/"))
		path.n--;
	if (path.n > strlen(".git") && span_ends(path, ".git"))
		path.n -= strlen(".git");
	while (path.n > 1 && span_ends(path, "/"))
		path.n--;
	return path;
}

/* Adds "host/path" for a clean remote that is not local. */
static void add_hosted(struct buf *key, const char *url)
{
	bool scp = !url_is(url);
	const char *host = scp ? skip_user(url) : strstr(url, "://") + 3;
	size_t n = *host == '[' ? strcspn(host, "]/") : 0;
	struct span name = { host, n + strcspn(host + n, ":/") };
	const char *path = host + name.n;
	struct span port = { path, scp ? 0 : strcspn(path, "/") };
	struct span scheme = { url, (size_t)(host - url) };

	name.n -= span_ends(name, ".");
	if (strncasecmp(name.p, "www.", 4) == 0 &&
	    span_has(span_skip(name, 4), "."))
		name = span_skip(name, 4);
	buf_add(key, name);
	/* One server has one port for ssh and another for HTTP. */
	if (span_has(scheme, "http") && !span_in(port, ": :80 :443"))
		buf_add(key, port);
	path += port.n;
	buf_addc(key, '/');
	percent_decode(key, span_of(path + strspn(path, ":/")));
}

char *git_remote_key(const char *url)
{
	char *path = git_remote_path(url), *clean, *result;
	struct buf key = { 0 };

	if (path) {
		result = span_dup(without_suffix(span_of(path)));
		free(path);
		return result;
	}
	clean = git_remote_clean(url);
	if (helper_length(clean) && !url_is(clean + helper_length(clean)))
		return clean;
	add_hosted(&key, clean + helper_length(clean));
	for (size_t i = 0; i < key.n; i++)
		if (is_upper(key.p[i]))
			key.p[i] |= 32;
	result = span_dup(without_suffix(buf_span(&key)));
	buf_release(&key);
	free(clean);
	return result;
}
