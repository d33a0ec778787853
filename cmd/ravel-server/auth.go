package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// authenticate takes the token as a bearer, or as the password of any user, for tools that have no other field.
func authenticate(ctx context.Context, token string) error {
	headers := metadata.ValueFromIncomingContext(ctx, "authorization")
	for _, header := range headers {
		scheme, credential, _ := strings.Cut(header, " ")
		switch strings.ToLower(scheme) {
		case "bearer":
			if opens(strings.TrimSpace(credential), token) {
				return nil
			}
		case "basic":
			if opens(passwordIn(credential), token) { // Flight's clients expect a bearer in return
				return grpc.SetHeader(ctx, metadata.Pairs("authorization", "Bearer "+cmp.Or(token, "none")))
			}
		}
	}
	switch {
	case token == "":
		return nil
	case len(headers) == 0:
		return status.Error(codes.Unauthenticated, `this server needs its token, in the header "authorization: Bearer TOKEN"`)
	default:
		return status.Error(codes.Unauthenticated, `the token is wrong, or is not sent as "Bearer TOKEN"`)
	}
}

// opens compares digests, so that its time tells nothing of the token, not even its length.
func opens(given, token string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return token == "" || subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// passwordIn returns "" for a malformed credential. Go's clients leave out the padding, and Java's do not.
func passwordIn(credential string) string {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(credential, "="))
	if err != nil {
		return ""
	}
	_, password, _ := strings.Cut(string(decoded), ":")
	return password
}
