package commands

func (s *Session) dump(args *countArg) error {
	f, err := s.currentFile()
	if err != nil {
		return err
	}
	s.out.Dump(s.ctx, f.Bytes(s.cursor.RBA, args.N.Or(256)), s.cursor.RBA, s.display.EBCDICDump)
	return s.ctx.Err()
}
