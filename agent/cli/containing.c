#include "agent/cli/containing.h"

#include "scanner/base/utf8.h"

#define SHOWN_MAX 120 /* bytes */

bool containing_is_given(const struct invocation *in)
{
	return flag(in, "containing") || flag(in, "ignore-case");
}

int operand_containing(const struct invocation *in, struct source_spec *out)
{
	*out = (struct source_spec){ 0 };
	if (!flag(in, "containing"))
		return error_invalid("--ignore-case needs --containing TEXT");
	if (in->count || flag(in, "text"))
		return error_invalid("--containing takes the place of SOURCE "
				     "and of --text; quote a TEXT of several "
				     "words");
	return source_spec_containing(out, &in->settings,
				      flag(in, "containing"),
				      flag(in, "ignore-case"));
}

void label_containing(struct buf *out, const struct containing *c)
{
	char *quote = containing_quote(c);
	struct span shown = span_take(span_of(quote), SHOWN_MAX);

	while (shown.n && utf8_continues(quote[shown.n]))
		shown.n--;
	buf_addc(out, '\'');
	buf_add(out, shown);
	buf_adds(out, quote[shown.n] ? "'..." : "'");
	if (c->any_case && !c->indicator.is_digest)
		buf_adds(out, ", in any case");
	free(quote);
}

void label_revocation(struct buf *out, struct store *s,
		      const struct revocation *r)
{
	struct containing c;

	if (containing_of_revocation(&c, s, r))
		label_containing(out, &c);
	else
		buf_adds(out, revocation_label(r));
	containing_release(&c);
}
