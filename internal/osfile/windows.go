//go:build windows

package osfile

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Open opens a file for reading. Others can still write, rename and delete it,
// as GoldenGate's Manager does when it purges. os.Open would forbid the last two.
func Open(path string) (*os.File, error) {
	return open(path, windows.GENERIC_READ, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL)
}

// Create makes a file that only its owner can read. It fails if there is one.
func Create(path string) (*os.File, error) {
	return openPrivate(path, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL)
}

// Append opens a file for writing at its end. If it is new, only its owner can read it.
func Append(path string) (*os.File, error) {
	const onlyAtEnd = windows.FILE_GENERIC_WRITE&^windows.FILE_WRITE_DATA | windows.FILE_READ_ATTRIBUTES
	return openPrivate(path, onlyAtEnd, windows.OPEN_ALWAYS, windows.FILE_ATTRIBUTE_NORMAL)
}

// MakePrivate takes from all but this user the right to use a file, where its disk keeps such rights.
func MakePrivate(file *os.File) error {
	security, err := ownerOnly("")
	if err != nil {
		return err
	}
	_ = setAccess(file.Name(), security.SecurityDescriptor) // FAT has none
	return nil
}

// Mkdir makes a folder whose files only its owner can read.
func Mkdir(path string) error {
	const inheritedByAll = "OICI"
	security, err := ownerOnly(inheritedByAll)
	if err != nil {
		return err
	}
	name, err := systemName(path)
	if err == nil {
		err = windows.CreateDirectory(name, security)
	}
	if err != nil {
		return &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return nil
}

// CreateTemp makes a file in the temporary folder that is gone however the program ends.
func CreateTemp() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "logdump"+rand.Text())
	return openPrivate(path, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.CREATE_NEW, windows.FILE_FLAG_DELETE_ON_CLOSE)
}

// TempVariable is the environment variable that names the temporary folder.
const TempVariable = "TMP"

// CopyAccess gives the file at path the access rights of the file old, which it is to replace.
// Where old has no access list that can be read, as on FAT, the file stays as it is.
func CopyAccess(path, old string) error {
	descriptor, err := windows.GetNamedSecurityInfo(old, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return nil
	}
	return setAccess(path, descriptor)
}

// setAccess does nothing if the descriptor has no access list.
func setAccess(path string, descriptor *windows.SECURITY_DESCRIPTOR) error {
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return nil
	}
	const withoutInherited = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, withoutInherited, nil, nil, list, nil)
}

// ownerOnly returns an access list that gives this user all rights, and inherits none from the folder.
// It must be there when the file is made: whoever opened the file before a later change would keep their access.
func ownerOnly(inheritance string) (*windows.SecurityAttributes, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;" + inheritance + ";FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil, err
	}
	security := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	security.Length = uint32(unsafe.Sizeof(*security))
	return security, nil
}

func openPrivate(path string, access, disposition, flags uint32) (*os.File, error) {
	security, err := ownerOnly("")
	if err != nil {
		return nil, err
	}
	return open(path, access, security, disposition, flags)
}

func open(path string, access uint32, security *windows.SecurityAttributes, disposition, flags uint32) (*os.File, error) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	var handle windows.Handle
	name, err := systemName(path)
	if err == nil {
		handle, err = windows.CreateFile(name, access, shareAll, security, disposition, flags, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// systemName gives a long path the prefix without which older Windows refuses it, as package os does.
func systemName(path string) (*uint16, error) {
	const longest = 247
	full, err := windows.FullPath(path)
	switch {
	case err != nil:
		return nil, err
	case len(full) <= longest || strings.HasPrefix(full, `\\?\`):
	case strings.HasPrefix(full, `\\`):
		path = `\\?\UNC` + full[1:]
	default:
		path = `\\?\` + full
	}
	return windows.UTF16PtrFromString(path)
}
