package framefile

import (
	"math/big"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

const secondsPerDay = 24 * 60 * 60

// parquetCells returns the type of a column and how to read its values, or nil if a frame cannot hold them.
// The library's type leaves out some logical types, and an old file has only the converted ones that the library knows.
func parquetCells(t parquet.Type, logical format.LogicalTypeValue) (frame.Type, func(parquet.Value) frame.Cell) {
	if logical == nil && t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch l := logical.(type) {
	case *format.DecimalType:
		return frame.Int64, func(v parquet.Value) frame.Cell { return parquetDecimal(v, int(l.Scale)) }
	case *format.DateType:
		return frame.String, func(v parquet.Value) frame.Cell {
			return time.Unix(signed(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
	case *format.TimestampType:
		return frame.String, func(v parquet.Value) frame.Cell {
			return frame.Time(sinceEpoch(v.Int64(), l.Unit.Value.Duration()), l.IsAdjustedToUTC)
		}
	case *format.TimeType:
		return frame.String, func(v parquet.Value) frame.Cell { return timeOfDay(sinceEpoch(v.Int64(), l.Unit.Value.Duration())) }
	case *format.UUIDType:
		return frame.String, func(v parquet.Value) frame.Cell { return uuid.UUID(v.ByteArray()).String() }
	case *format.Float16Type:
		return frame.Float32, func(v parquet.Value) frame.Cell {
			return float64(float16.Frombits(uint16(v.ByteArray()[0]) | uint16(v.ByteArray()[1])<<8).Float32())
		}
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 32 {
			return frame.Int64, func(v parquet.Value) frame.Cell { return int64(v.Uint32()) }
		} else if !l.IsSigned && l.BitWidth == 64 {
			return frame.Int64, func(v parquet.Value) frame.Cell { return unsignedCell(v.Uint64()) }
		}
	case *format.NullType:
		return frame.String, func(parquet.Value) frame.Cell { return nil }
	}
	return physicalCells(t.Kind())
}

func physicalCells(kind parquet.Kind) (frame.Type, func(parquet.Value) frame.Cell) {
	switch kind {
	case parquet.Boolean:
		return frame.Boolean, func(v parquet.Value) frame.Cell { return v.Boolean() }
	case parquet.Int32:
		return frame.Int32, func(v parquet.Value) frame.Cell { return int64(v.Int32()) }
	case parquet.Int64:
		return frame.Int64, func(v parquet.Value) frame.Cell { return v.Int64() }
	case parquet.Float:
		return frame.Float32, func(v parquet.Value) frame.Cell { return float64(v.Float()) }
	case parquet.Double:
		return frame.Float64, func(v parquet.Value) frame.Cell { return v.Double() }
	case parquet.ByteArray, parquet.FixedLenByteArray:
		return frame.String, func(v parquet.Value) frame.Cell { return string(v.ByteArray()) }
	case parquet.Int96: // Spark's timestamps: nanoseconds, and a Julian day
		return frame.String, func(v parquet.Value) frame.Cell {
			const julianEpoch = 2_440_588
			words := v.Int96()
			return frame.Time(time.Unix((int64(words[2])-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])), false)
		}
	}
	return frame.String, nil
}

// signed returns an integer of either width.
func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func parquetDecimal(v parquet.Value, scale int) frame.Cell {
	digits := big.NewInt(signed(v))
	if v.Kind() != parquet.Int32 && v.Kind() != parquet.Int64 { // then it is big-endian, in two's complement
		if b := v.ByteArray(); digits.SetBytes(b).Bit(max(8*len(b), 1)-1) == 1 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	const mostDigits = 100
	scale = min(max(scale, 0), mostDigits)
	return frame.Decimal(new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale))
}

func sinceEpoch(count int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit))
}

func timeOfDay(t time.Time) string { return t.UTC().Format("15:04:05.999999999") }
