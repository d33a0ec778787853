package main

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

// maxMessage keeps a status, once it is escaped, within the 8 KB of trailers that Java's gRPC takes.
const maxMessage = 2000

// statusOf returns an error as clients see it. Work that ctx stopped reports why.
func statusOf(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, context.Canceled) {
		return errCancelled
	}
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return status.Error(codeOf(err), shorten(err.Error(), maxMessage))
}

func codeOf(err error) codes.Code {
	for _, kind := range []struct {
		err  error
		code codes.Code
	}{
		{ravel.ErrUnknownTable, codes.NotFound}, // before ErrQuery, which it also is
		{ravel.ErrSyntax, codes.InvalidArgument},
		{ravel.ErrQuery, codes.InvalidArgument},
		{ravel.ErrValue, codes.InvalidArgument},
		{ravel.ErrUnsupported, codes.Unimplemented},
		{ravel.ErrNotFound, codes.NotFound},
		{ravel.ErrPermission, codes.PermissionDenied},
		{ravel.ErrLimit, codes.ResourceExhausted},
		{ravel.ErrMemory, codes.ResourceExhausted},
		{ravel.ErrCorrupt, codes.DataLoss},
		{ravel.ErrIO, codes.Unavailable},
		{context.DeadlineExceeded, codes.DeadlineExceeded},
	} {
		if errors.Is(err, kind.err) {
			return kind.code
		}
	}
	return codes.Internal
}

func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
