#include "agent/transcript/zstd_file.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "scanner/base/error.h"

#define BLOCK (128 * (size_t)1024)
#define KEPT MIB	  /* bytes of content that stay in memory, at least */
#define STRIDE (16 * MIB) /* bytes that one approach unpacks */

#define WINDOW_LOG_MAX 27
#define CONTENT_ALLOWANCE ((int64_t)(256 * MIB))
#define RATIO_MAX 200

struct zstd_file {
	int fd;
	struct stat st;
	ZSTD_DCtx *decoder;
	int64_t consumed; /* bytes of the file */
	bool in_frame;
	int error;
	bool finished;	    /* the caller has been told of the end or a fault */
	struct buf content; /* the latest that was unpacked */
	int64_t start;	    /* its offset */
	ZSTD_inBuffer input;
	char block[BLOCK];
};

/*
 * The last long file that was closed half read. A transcript is opened for each
 * turn, and would otherwise be unpacked from its start every time.
 */
static struct zstd_file *parked;

static void discard(struct zstd_file *z)
{
	if (!z)
		return;
	ZSTD_freeDCtx(z->decoder);
	buf_release(&z->content);
	free(z);
}

static void rewind_file(struct zstd_file *z)
{
	ZSTD_DCtx_reset(z->decoder, ZSTD_reset_session_only);
	buf_resize(&z->content, 0);
	z->input = (ZSTD_inBuffer){ z->block, 0, 0 };
	z->consumed = z->start = 0;
	z->in_frame = false;
	z->error = 0;
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
	       a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
	       a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

struct zstd_file *zstd_file_open(int fd, const struct stat *st)
{
	struct zstd_file *z = parked;

	if (z && is_unchanged(&z->st, st)) {
		parked = NULL;
	} else {
		z = xcalloc(1, sizeof(*z));
		z->st = *st;
		if (!(z->decoder = ZSTD_createDCtx()))
			die("out of memory");
		ZSTD_DCtx_setParameter(z->decoder, ZSTD_d_windowLogMax,
				       WINDOW_LOG_MAX);
		rewind_file(z);
	}
	z->fd = fd;
	return z;
}

void zstd_file_close(struct zstd_file *z)
{
	if (!z || z->finished || !z->start) {
		discard(z);
		return;
	}
	discard(parked);
	parked = z;
}

static int64_t unpacked(const struct zstd_file *z)
{
	return z->start + (int64_t)z->content.n;
}

static void drop_old_content(struct zstd_file *z)
{
	size_t old;

	if (z->content.n < 4 * KEPT)
		return;
	old = z->content.n - KEPT;
	memmove(z->content.p, z->content.p + old, KEPT);
	buf_resize(&z->content, KEPT);
	z->start += (int64_t)old;
}

static int errno_of(size_t fault)
{
	switch (ZSTD_getErrorCode(fault)) {
	case ZSTD_error_frameParameter_windowTooLarge:
		return EFBIG;
	case ZSTD_error_memory_allocation:
		return ENOMEM;
	default:
		return EILSEQ;
	}
}

/* Unpacks up to a block. False at the end of the file, or at a fault. */
static bool unpack(struct zstd_file *z)
{
	ZSTD_outBuffer output = { NULL, BLOCK, 0 };
	size_t hint;

	if ((unpacked(z) - CONTENT_ALLOWANCE) / RATIO_MAX > z->st.st_size)
		z->error = EFBIG;
	if (z->error)
		return false;
	if (z->input.pos == z->input.size) {
		ssize_t n = pread(z->fd, z->block, BLOCK, z->consumed);

		if (n < 0)
			z->error = errno;
		if (n < 0 || (!n && !z->in_frame))
			return false;
		z->input = (ZSTD_inBuffer){ z->block, (size_t)n, 0 };
		z->consumed += n;
	}
	drop_old_content(z);
	output.dst = buf_room(&z->content, BLOCK);
	hint = ZSTD_decompressStream(z->decoder, &output, &z->input);
	buf_resize(&z->content, z->content.n + output.pos);
	z->in_frame = hint != 0;
	if (ZSTD_isError(hint))
		z->error = errno_of(hint);
	else if (z->in_frame && !z->input.size && !output.pos)
		z->error = EILSEQ;
	return !z->error;
}

/* False if the content ends before `offset`. */
static bool unpack_to(struct zstd_file *z, int64_t offset)
{
	while (unpacked(z) < offset && unpack(z))
		;
	return unpacked(z) >= offset;
}

static int finish(struct zstd_file *z)
{
	z->finished = true;
	errno = z->error;
	return z->error ? -1 : 0;
}

ssize_t zstd_file_read(struct zstd_file *z, int64_t offset, size_t want,
		       struct buf *out)
{
	struct span bytes;

	if (!want)
		return 0;
	want = MIN(want, KEPT / 2);
	if (offset < z->start)
		rewind_file(z);
	unpack_to(z, offset + (int64_t)want);
	if (offset >= unpacked(z))
		return finish(z);
	bytes = span_skip(buf_span(&z->content), (size_t)(offset - z->start));
	bytes = span_take(bytes, want);
	buf_add(out, bytes);
	return (ssize_t)bytes.n;
}

int zstd_file_approach(struct zstd_file *z, int64_t offset)
{
	if (offset < z->start)
		rewind_file(z);
	if (!unpack_to(z, MIN(offset, unpacked(z) + (int64_t)STRIDE)))
		return finish(z);
	return unpacked(z) < offset;
}
