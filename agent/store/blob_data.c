#include "agent/store/blob_data.h"

#include <zstd.h>

#include "agent/store/sql.h"
#include "scanner/base/error.h"

#define ZSTD_LEVEL 3

/* Above the largest tree and line map that a skill within the limits has. */
#define UNPACKED_MAX (512 * MIB)

/* A skippable frame of 33 bytes, so that zstd(1) can read a delta too. */
#define HEADER_START "\x50\x2a\x4d\x18\x21\0\0\0"
#define HEADER_START_SIZE (sizeof(HEADER_START) - 1)
#define HEADER_SIZE (HEADER_START_SIZE + sizeof(struct digest) + 1)

/* Spans a base and its successor. Zstandard shrinks it to fit smaller ones. */
#define WINDOW_LOG 27

bool delta_header_cut(struct span *data, struct delta_header *header)
{
	*header = (struct delta_header){ 0 };
	if (data->n < HEADER_SIZE ||
	    memcmp(data->p, HEADER_START, HEADER_START_SIZE) != 0)
		return false;
	memcpy(header->base.bytes, data->p + HEADER_START_SIZE,
	       sizeof(header->base.bytes));
	header->generation = (uint8_t)data->p[HEADER_SIZE - 1];
	*data = span_skip(*data, HEADER_SIZE);
	return true;
}

static size_t must(size_t result)
{
	if (ZSTD_isError(result))
		die("cannot compress: %s", ZSTD_getErrorName(result));
	return result;
}

static void add_frame(struct store *s, struct span content, struct span base,
		      struct buf *out)
{
	size_t room = ZSTD_compressBound(content.n), n;
	ZSTD_CCtx *z;

	if (!s->packer && !(s->packer = ZSTD_createCCtx()))
		die("out of memory");
	z = s->packer;
	must(ZSTD_CCtx_reset(z, ZSTD_reset_session_and_parameters));
	must(ZSTD_CCtx_setParameter(z, ZSTD_c_compressionLevel, ZSTD_LEVEL));
	if (base.n) {
		/* The level's own tables remember only the end of the base. */
		must(ZSTD_CCtx_setParameter(
			z, ZSTD_c_enableLongDistanceMatching, 1));
		must(ZSTD_CCtx_setParameter(z, ZSTD_c_windowLog, WINDOW_LOG));
		must(ZSTD_CCtx_refPrefix(z, base.p, base.n));
	}
	n = must(ZSTD_compress2(z, buf_room(out, room), room, content.p,
				content.n));
	buf_resize(out, out->n + n);
}

void blob_data_pack(struct store *s, struct span content, struct buf *out)
{
	buf_resize(out, 0);
	add_frame(s, content, span_of(""), out);
}

void blob_data_pack_delta(struct store *s, struct span content,
			  const struct delta_header *header, struct span base,
			  struct buf *out)
{
	buf_resize(out, 0);
	buf_add(out, (struct span){ HEADER_START, HEADER_START_SIZE });
	buf_add(out, digest_span(&header->base));
	buf_addc(out, (char)header->generation);
	add_frame(s, content, base, out);
}

bool blob_data_unpack(struct store *s, struct span frame, struct span base,
		      struct buf *out)
{
	unsigned long long size = ZSTD_getFrameContentSize(frame.p, frame.n);

	if (!s->unpacker && !(s->unpacker = ZSTD_createDCtx()))
		die("out of memory");
	buf_resize(out, 0);
	/* A prefix serves for one call, even if that fails. */
	if (size > UNPACKED_MAX ||
	    (base.n &&
	     ZSTD_isError(ZSTD_DCtx_refPrefix(s->unpacker, base.p, base.n))) ||
	    ZSTD_decompressDCtx(s->unpacker, buf_room(out, size), size, frame.p,
				frame.n) != size)
		return false;
	buf_resize(out, size);
	return true;
}
