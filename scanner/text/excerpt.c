#include "scanner/text/excerpt.h"

#include "scanner/base/utf8.h"
#include "scanner/text/mask.h"

/* So many bytes are shown before the place of interest. */
#define LEAD 40
/* Secrets are looked for this far on each side of it. */
#define MASK_REACH 8192

/* Masks first: a cut may part a secret from its name. */
char *excerpt(struct span text, size_t at, size_t length)
{
	size_t from = at - MIN(at, MASK_REACH), end;
	struct span window = span_skip(span_take(text, at + MASK_REACH), from);
	struct buf masked = { 0 }, out = { 0 };

	mask_secrets(&masked, span_take(window, at - from));
	at = masked.n + (from ? strlen("...") : 0);
	buf_resize(&masked, 0);
	buf_adds(&masked, from ? "..." : "");
	mask_secrets(&masked, window);
	buf_adds(&masked, from + window.n < text.n ? "..." : "");
	at = MIN(at, masked.n);

	from = masked.n > length ? at - MIN(at, MIN(LEAD, length / 8)) : 0;
	end = MIN(masked.n, from + length);
	while (from && from < masked.n && utf8_continues(masked.p[from]))
		from--;
	while (end < masked.n && utf8_continues(masked.p[end]))
		end--;
	buf_adds(&out, from ? "..." : "");
	for (size_t i = from; i < end; i++)
		if (masked.p[i])
			buf_addc(&out, masked.p[i]);
		else
			buf_adds(&out, "\\x00");
	buf_adds(&out, end < masked.n ? "..." : "");
	buf_release(&masked);
	return buf_detach(&out);
}
