//go:build !unix

package source

import "os"

func openRegular(path string) (descriptor, identity, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, identity{}, err
	}
	id, err := identify(file.Stat())
	if err != nil {
		discard(file)
		return nil, identity{}, err
	}
	return file, id, nil
}

func (disk) stat(path string) (identity, error) {
	info, err := os.Stat(path)
	if err != nil {
		return identity{}, err
	}
	return describe(info), nil
}
