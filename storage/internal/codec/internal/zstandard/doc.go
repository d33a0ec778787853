// Package zstandard decodes the frames of RFC 8878 from buffer to buffer, where the processor has AVX2 and BMI.
//
// It declines whatever it cannot finish: other processors, dictionaries, too little room and
// corrupt data. The caller then turns to a general decoder, which also says what is wrong.
package zstandard
