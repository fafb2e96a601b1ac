#include "scanner/attribute/address.h"

#include "scanner/base/utf8.h"
#include "scanner/text/url.h"

/* Steps past this many are hashed as one, which bounds a keyed locator. */
#define STEPS_MAX 16

char *address_of(enum source_kind kind, const char *locator)
{
	char *path = url_file_path(locator);
	struct span name = span_of(path ? path : locator), step;
	struct buf out = { 0 };

	if (span_starts(name, ADDRESS_KEYED)) {
		buf_add(&out, name);
	} else if (!path && (kind == SOURCE_WEB || url_is(locator))) {
		buf_adds(&out, "web");
		url_add_steps(&out, locator);
	} else {
		if (path || kind == SOURCE_SKILL)
			kind = SOURCE_FILE;
		buf_adds(&out, source_kind_name(kind));
		/* Repaired, as the locator is when it enters the chain. */
		while (span_cut(&name, '/', &step)) {
			buf_adds(&out, step.n ? "/" : "");
			utf8_repair(&out, step);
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

char *address_hide(const struct digest *key, const char *address)
{
	size_t n = strcspn(address, "/");
	struct buf out = { 0 };

	buf_addf(&out, ADDRESS_KEYED "%.*s", (int)n, address);
	for (int steps = 1; address[n]; steps++) {
		struct digest d;

		n += 1 + strcspn(address + n + 1, steps < STEPS_MAX ? "/" : "");
		d = digest_keyed(key, "locator", (struct span){ address, n });
		buf_addf(&out, "/%.12s", digest_hex(&d).s);
	}
	return buf_detach(&out);
}
