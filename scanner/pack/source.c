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

char *pack_source_key(const char *source)
{
	static const char *const views[] = { "/-/tree/", "/tree/",
					     "/src/branch/", "/src/tag/" };
	char *key = git_remote_key(source), *name = key;

	if (*key == '/')
		return key;
	/* An owner or a repository may itself be called "tree". */
	for (int i = 0; i < 2 && name; i++)
		name = strchr(name + !!*name, '/');
	for (size_t i = 0; name && i < LEN(views); i++) {
		char *view = strstr(name + 1, views[i]);

		if (view)
			*view = '\0';
	}
	return key;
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
