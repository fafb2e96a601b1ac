#include "scanner/source/address.h"

#include "scanner/base/utf8.h"
#include "scanner/text/url.h"

/* Parts past this many are hashed as one, which bounds a keyed locator. */
#define PARTS_MAX 16

#define FRAGMENT "#REDACTED-"
#define KEY_ID_LENGTH 4
#define TAG_LENGTH 12
#define TAGS_MAX 16

/* The tags in the fragment of a stored URL. Empty for any other fragment. */
static struct span tags_of_url(const char *url)
{
	struct span tags = span_between(span_of(url), FRAGMENT, "#");
	bool valid = tags.n % (1 + TAG_LENGTH) == KEY_ID_LENGTH &&
		     tags.n / (1 + TAG_LENGTH) <= TAGS_MAX;

	for (size_t i = 0; valid && i < tags.n; i++)
		valid = i % (1 + TAG_LENGTH) == KEY_ID_LENGTH
				? tags.p[i] == '-'
				: hex_value(tags.p[i]) >= 0;
	return span_take(tags, valid ? tags.n : 0);
}

char *address_tag_url(const struct digest *key, const char *url, bool tokens)
{
	char *redacted = url_redact(url);
	struct buf out = { 0 }, page = { 0 };
	struct strings values = { 0 };
	bool known = url_removed_values(url, tokens, &values);

	buf_adds(&out, redacted);
	if (known && values.n && key) {
		struct digest d = digest_keyed(key, "tag", span_of(""));

		buf_addf(&out, FRAGMENT "%.*s", KEY_ID_LENGTH,
			 digest_hex(&d).s);
		url_add_address(&page, url);
		strings_sort(&values);
		for (size_t i = 0; i < MIN(values.n, TAGS_MAX); i++) {
			char *text =
				xformat("%s %s", buf_str(&page), values.v[i]);

			d = digest_keyed(key, "tag", span_of(text));
			buf_addf(&out, "-%.*s", TAG_LENGTH, digest_hex(&d).s);
			free(text);
		}
	} else if (!known && !values.n && tags_of_url(url).n) {
		buf_adds(&out, FRAGMENT);
		buf_add(&out, tags_of_url(url));
	}
	strings_release(&values);
	buf_release(&page);
	free(redacted);
	return buf_detach(&out);
}

static void add_tags(struct buf *out, const char *url)
{
	struct strings values = { 0 };
	bool known = url_removed_values(url, true, &values);

	if (!known || values.n) {
		buf_adds(out, ADDRESS_TAGS);
		buf_add(out, values.n ? span_of("") : tags_of_url(url));
	}
	strings_release(&values);
}

char *address_of(enum source_kind kind, const char *locator)
{
	char *path = url_file_path(locator);
	struct span name = span_of(path ? path : locator), part;
	struct buf out = { 0 };

	if (span_starts(name, ADDRESS_KEYED)) {
		buf_add(&out, name);
	} else if (span_starts(name, ADDRESS_FORGOTTEN)) {
		buf_adds(&out, ADDRESS_KEYED);
		buf_add(&out, span_skip(name, strlen(ADDRESS_FORGOTTEN)));
	} else if (!path && (kind == SOURCE_WEB || url_is(locator))) {
		buf_adds(&out, "web");
		url_add_address(&out, locator);
		add_tags(&out, locator);
	} else {
		if (path || kind == SOURCE_SKILL)
			kind = SOURCE_FILE;
		buf_adds(&out, source_kind_name(kind));
		/* Repaired, as the locator is when it enters the chain. */
		while (span_cut(&name, '/', &part)) {
			buf_adds(&out, part.n ? "/" : "");
			utf8_repair(&out, part);
		}
	}
	free(path);
	return buf_detach(&out);
}

char *address_of_skill(int64_t skill, int64_t version)
{
	if (!version)
		return xformat(ADDRESS_SKILL "%lld", (long long)skill);
	return xformat(ADDRESS_SKILL "%lld/%lld", (long long)skill,
		       (long long)version);
}

struct span address_page(const char *address)
{
	struct span s = span_of(address);

	/* In a URL's other parts, a leading '&' is escaped. */
	if (span_starts(s, "web/") || span_starts(s, ADDRESS_KEYED "web/"))
		s.n = span_find(s, ADDRESS_TAGS);
	return s;
}

char *address_folded(const char *address)
{
	char *page = span_dup(address_page(address));

	if (span_starts(span_of(page), "web/"))
		for (char *p = page; *p; p++)
			if (is_upper(*p))
				*p |= 32;
	return page;
}

static struct span tags_of(const char *address)
{
	return span_skip(span_of(address),
			 address_page(address).n + strlen(ADDRESS_TAGS));
}

struct span address_indexed(const char *address)
{
	return tags_of(address).n ? span_of(address) : address_page(address);
}

bool address_covers(const char *named, const char *address)
{
	struct span page = address_page(address), tag, id;
	struct span wanted = tags_of(named), present = tags_of(address);

	if (!span_eq(address_page(named), page))
		return false;
	if (!span_cut(&wanted, '-', &id))
		return true;
	/* A keyed locator without tags may date from before there were any. */
	if (!address[page.n])
		return span_starts(page, ADDRESS_KEYED);
	if (!span_eq(span_take(present, id.n), id))
		return true;
	while (span_cut(&wanted, '-', &tag))
		if (!memmem(present.p, present.n, tag.p, tag.n))
			return false;
	return true;
}

char *address_hide(const struct digest *key, const char *address)
{
	size_t n = strcspn(address, "/"), end = address_page(address).n;
	struct buf out = { 0 };

	buf_addf(&out, ADDRESS_KEYED "%.*s", (int)n, address);
	for (int parts = 1; n < end; parts++) {
		struct digest d;

		n = parts < PARTS_MAX ? n + 1 + strcspn(address + n + 1, "/")
				      : end;
		d = digest_keyed(key, "locator", (struct span){ address, n });
		buf_addf(&out, "/%.12s", digest_hex(&d).s);
	}
	buf_adds(&out, address + end);
	return buf_detach(&out);
}

char *address_forget(const struct digest *key, const char *address)
{
	char *keyed = address_hide(key, address);
	char *locator =
		xformat(ADDRESS_FORGOTTEN "%s", keyed + strlen(ADDRESS_KEYED));

	free(keyed);
	return locator;
}
