"""Made-up files in the shapes that instruments write. Each reads with no arguments."""

import numpy as np
import pytest

from curvelab.library.tables import read_table

T = [0, 0.1, 0.2, 0.3, 0.4, 0.5]
A = [1.5, 1.75, 2.25, 3.5, 4.25, 5.5]
B = [-0.25, -0.5, 0.75, 0.125, 0.5, 0.625]
COUNT = [0, 1, 2, 3, 4, 5]
CLOCK = [36000.25 + n for n in COUNT]


def lines(form, comma=False):
    text = "".join(form.format(n=n, t=t, a=a, b=b) + "\n" for n, t, a, b in zip(COUNT, T, A, B))
    return text.replace(".", ",") if comma else text


def beside(left, right):
    return "".join(f"{a}{b}\n" for a, b in zip(left, right.splitlines()))


STAMP = "10:00:0{n}.250 -> "
LABVIEW = (
    "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nDecimal_Separator\t.\n"
    "Operator\tlab\nDate\t2021/03/04\nTime\t09:00:00.5\n***End_of_Header***\t\n\t\n"
    "Channels\t2\t\t\nSamples\t6\t6\t\nDate\t2021/03/04\t2021/03/04\t\nY_Unit_Label\tV\tV\t\n"
    "X_Dimension\tTime\tTime\t\nX0\t0.0E+0\t0.0E+0\t\nDelta_X\t0.1\t0.1\t\n"
    "***End_of_Header***\t\t\t\nX_Value\tIn\tOut\tComment\n"
)
NIST = """NIST/ITL StRD
Dataset Name:  Made-up           (Madeup.dat)

File Format:   ASCII
               Starting Values   (lines 41 to 42)
               Data              (lines 61 to 66)

Reference:     Nobody, A., NIST (1979).

Data:          1 Response  (y)
               1 Predictor (x)
               6 Observations

Model:         y = b1*(1-exp[-b2*x])  +  e

        Start 1     Start 2           Parameter     Standard Deviation
  b1 =   500         250           2.5E+02  2.5E+00
  b2 =     0.0001      0.0005      5.5E-04  7.5E-06

Residual Sum of Squares:                    1.25E-01
Number of Observations:                            6

"""
ANALYSIS = """Certified Analysis of Variance Table

Source of Degrees of    Sums of             Mean
Variation  Freedom      Squares            Squares           F Statistic

Regression    1     425.98132         425.98132      543.54085
Residual      4     26.617398         0.7828646

"""
# The text, its numeric columns, and their names where the file gives them.
FILES = {
    "Keysight": (
        "x-axis,1,2\nsecond,Volt,Volt\n" + lines("{t:+E},{a:+E},{b:+E}"),
        [T, A, B],
        "x-axis 1 2",
    ),
    "Keysight, one channel": (
        "x-axis,3\nsecond,Volt\n" + lines("{t:+E},{a:+E}"),
        [T, A],
        "x-axis 3",
    ),
    "numbered channels": ("Time,1,2\n" + lines("{t:.1f},{a},{b}"), [T, A, B], "Time 1 2"),
    "Tektronix, settings beside": (
        beside(
            ["Record Length,6", "Sample Interval,1e-1", "Source,CH1", ",", "Probe,10", ","],
            lines(",,  {t:f},  {a:f},"),
        ),
        [T, A],
        "x y",
    ),
    "Tektronix, settings with units": (
        beside(
            ['"Record Length",6,"Points"', '"Sample Interval",0.1,s', '"Trigger Point",3,"Samples"']
            + ['"",,'] * 3,
            lines(",{t:e},{a}"),
        ),
        [T, A],
        "x y",
    ),
    "Tektronix, settings above": (
        "Model,MSO0000\nFirmware Version,1.25\n\nPoint Format,Y,\nHorizontal Units,S,\n"
        "Sample Interval,0.1,\n"
        "Probe Attenuation,10,10\nVertical Units,V,V\nVertical Scale,2,0.5\nLabel,,\nTIME,CH1,CH2\n"
        + lines("{t:e},{a},{b}"),
        [T, A, B],
        "TIME CH1 CH2",
    ),
    "Rigol": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-3.0e-03,5.0e-06\n"
        + lines("{n},{a:e},{b:e},"),
        [COUNT, A, B],
        "X CH1 CH2",
    ),
    "Rigol, one channel": (
        "X,CH1,Start,Increment,\nSequence,VOLT,-3.0e-03,5.0e-06\n" + lines("{n},{a:e},"),
        [COUNT, A],
        "X CH1",
    ),
    "Rigol, older": ("X,CH1,\nSecond,Volt,\n" + lines("{t:e},{a:e},"), [T, A], "X CH1"),
    "Siglent": (
        "Record Length,Analog:6\nSample Interval,CH1:0.1\nVertical Units,CH1:V\n"
        "Vertical Scale,CH1:2.00\n"
        "Model Number,SDS0000\nSoftware Version,1.3.27\nSource,CH1\nSecond,Value\n"
        + lines("{t},{a}"),
        [T, A],
        "Second Value",
    ),
    "Siglent, units as names": (
        "Source,CH1\nRecord Length,6\nHorizontal Scale,0.5\nSecond,Volt\n" + lines("{t},{a}"),
        [T, A],
        "Second Volt",
    ),
    "PicoScope": (
        "Time;A;B\n(ms);(V);(mV)\n\n" + lines("{t};{a};{b}", True),
        [T, A, B],
        "Time A B",
    ),
    "LabVIEW": (LABVIEW + lines("{t:f}\t{a:f}\t{b:f}"), [T, A, B], "X_Value In Out"),
    "LabVIEW, commas": (
        (LABVIEW + lines("{t:f}\t{a:f}\t{b:f}")).replace("\t", ","),
        [T, A, B],
        "X_Value In Out",
    ),
    "LabVIEW, no x": (LABVIEW + lines("\t{a:f}\t{b:f}", True), [A, B], "In Out"),
    "Arduino, stamps": (lines(STAMP + "{a},{b}"), [CLOCK, A, B], None),
    "Arduino, stamps and one value": (lines(STAMP + "{a}"), [CLOCK, A], "x y"),
    "Arduino, stamps and spaces": (lines(STAMP + "{a} {b}"), [CLOCK, A, B], None),
    "Arduino, stamps and names": (
        "09:59:58.000 -> Starting\n09:59:59.000 -> a,b\n" + lines(STAMP + "{a},{b}"),
        [CLOCK, A, B],
        "column1 a b",
    ),
    "Arduino, a banner": ("DHT22 test!\nReady\n" + lines("{n},{a}"), [COUNT, A], "x y"),
    "Arduino, plotter": (lines("a:{a},b:{b}"), [A, B], "a b"),
    "Arduino, readings": (
        "DHT22 test!\n" + lines("Humidity: {a}%  Temp: {b}°C"),
        [A, B],
        "Humidity Temp",
    ),
    "Arduino, readings with tabs": (
        lines("Humidity: {a} %\tTemp: {b} *C"),
        [A, B],
        "Humidity Temp",
    ),
    "Arduino, equals": (lines("t={t} A0={a} V={b}"), [T, A, B], "t A0 V"),
    "Arduino, stamped readings": (
        lines(STAMP + "Distance: {a} cm"),
        [CLOCK, A],
        "column1 Distance",
    ),
    "Arduino, a reading a line": (
        lines("Temp = {a} C\nPressure = {b} hPa\n"),
        [A, B],
        "Temp Pressure",
    ),
    "Arduino, stuck units": ("t,U\n" + lines("{n}ms,{a}V"), [COUNT, A], "t U"),
    "Arduino, stuck units and spaces": (lines("{n}ms {a}V"), [COUNT, A], "x y"),
    "Arduino, spaced units": (lines("{n} ms {a} V"), [COUNT, A], "x y"),
    "Arduino, one reading": (lines("{a} cm"), [A], None),
    "Arduino, two sensors": (
        lines("Accel X: {n}, Y: {t}\nGyro X: {a}, Y: {b}"),
        [COUNT, T, A, B],
        ["Accel X", "Y", "Gyro X", "Y_2"],
    ),
    "stamps in brackets": (lines("[10:00:0{n}.250] {a},{b}"), [CLOCK, A, B], None),
    "repeated settings": (
        "Gain: 1\nGain: 2\nGain: 3\nt,a\n0,1.5\n1,2.5\n",
        [[0, 1], [1.5, 2.5]],
        "t a",
    ),
    "PuTTY": (
        "=~=~=~= PuTTY log 2024.01.05 10:00:00 =~=~=~=\n" + lines("{n},{a}"),
        [COUNT, A],
        "x y",
    ),
    "Vernier": (
        "Vernier Format 2\nrun.cmbl 1/15/2020 10:00:00 .\nLatest\nTime\tForce\nt\tF\ns\tN\n\n"
        + lines("{t}\t{a}"),
        [T, A],
        "t F",
    ),
    "Vernier, CSV": (
        '"Latest: Time (s)","Latest: Force (N)"\n' + lines("{t},{a}"),
        [T, A],
        ["Latest: Time (s)", "Latest: Force (N)"],
    ),
    "Vernier, unquoted": (
        "Run 1: Time (s),Run 1: Force (N)\n" + lines("{t},{a}"),
        [T, A],
        ["Run 1: Time (s)", "Run 1: Force (N)"],
    ),
    "PASCO": (
        "Run #1\tRun #1\nTime (s)\tx (m)\n" + lines("{t}\t{a}"),
        [T, A],
        ["Time (s)", "x (m)"],
    ),
    "phyphox": (
        '"Time (s)";"a (m/s^2)"\n' + lines("{t:.9E};{a:.9E}", True),
        [T, A],
        ["Time (s)", "a (m/s^2)"],
    ),
    "Tracker": ("mass_A\nt\tx\ty\n" + lines("{t:E}\t{a:E}\t{b:E}"), [T, A, B], "t x y"),
    "Tracker, padded": (",mass A,,\nt,x,y,\n" + lines("{t:E},{a:E},{b:E},"), [T, A, B], "t x y"),
    "Ocean": (
        "Data from a.txt Node\n\nDate: Mon Jan 15 10:00:00 CET 2024\nUser: lab\n"
        "Integration Time (sec): 1.0E-1\n"
        "Number of Pixels in Spectrum: 6\n>>>>>Begin Spectral Data<<<<<\n"
        + lines("{t}\t{a}")
        + ">>>>>End Spectral Data<<<<<\n",
        [T, A],
        "x y",
    ),
    "JASCO": (
        "TITLE,dye\nDATA TYPE,ULTRAVIOLET SPECTRUM\nDATE,24/01/15\nXUNITS,NANOMETERS\n"
        "YUNITS,ABSORBANCE\nFIRSTX,0.0\nNPOINTS,6\nXYDATA\n"
        + lines("{t},{a}")
        + "\n##### Extended Information\n[Comments]\nSample name,dye\nBand,2.0 nm\nCycles,1\n",
        [T, A],
        "x y",
    ),
    "Cary": (
        "dye,,\nWavelength (nm),Abs,\n"
        + lines("{t},{a},")
        + "\ndye\nCollection Time: 1/15/2024 10:00:00 AM\n"
        + "".join(f"Setting {c}    {n}.0\n" for n, c in enumerate("abcdefghijklmnopqrstuvwxyz")),
        [T, A],
        ["Wavelength (nm)", "Abs"],
    ),
    "Thorlabs": (
        "#Thorlabs FTS\n[SpectrumHeader]\n#Date;20240115\n#IntegrationTime;10.0\n[Data]\n"
        + lines("{t:e};{a:e}")
        + "[EndOfFile]\n",
        [T, A],
        "x y",
    ),
    "Avantes": (
        "dye\nIntegration time [ms]: 10,000\nAverages: 1\n"
        "Wave   ;Sample   ;Dark\n[nm]   ;[counts] ;[counts]\n\n" + lines("{t}; {a}; {b}", True),
        [T, A, B],
        "Wave Sample Dark",
    ),
    "settings, then numbers": ("Rate,100\nGain,2\nRange,10\n" + lines("{t},{a}"), [T, A], "x y"),
    "settings with colons": (
        "Rate: 100 Hz\nGain: 2\nOperator: Ann\n" + lines("{t} {a}"),
        [T, A],
        "x y",
    ),
    "NIST, nonlinear": (NIST + "Data:   y          x\n" + lines("   {a}E0   {t}E0"), [A, T], "y x"),
    "NIST, two predictors": (
        NIST + "Data:   y    x1    x2\n" + lines("   {a}E0   {t}E0  {b}"),
        [A, T, B],
        "y x1 x2",
    ),
    "NIST, linear": (
        NIST + ANALYSIS + "Data:   y     x\n\n" + lines("   {a}   {t}"),
        [A, T],
        "y x",
    ),
    "NIST, one column": (NIST + "Data: Y\n---------\n" + lines("  {a}"), [A], None),
    "NOAA": (
        "# Use freely, with credit (1958).\n#\n# year     mean      unc\n"
        + lines("  {n}   {a}   {b}"),
        [COUNT, A, B],
        "year mean unc",
    ),
    "NOAA, a buoy": (
        "#YY  WSPD  ATMP\n#yr  m/s   degC\n" + lines("{n}   {a}   {b}"),
        [COUNT, A, B],
        "YY WSPD ATMP",
    ),
    "Campbell": (
        '"TOA5","Site","CR1000","1234","CR1000.Std.32","CPU:a.CR1","5678","Table1"\n'
        '"TIMESTAMP","RECORD","Batt","Temp"\n'
        '"TS","RN","Volts","Deg C"\n"","","Min","Avg"\n'
        + lines('"2024-01-15 10:0{n}:00",{n},{a},{b}'),
        [COUNT, A, B],
        "RECORD Batt Temp",
    ),
    "HOBO": (
        '"Plot Title: 123"\n"#","Date Time, GMT+01:00","Temp, °C","Stopped"\n'
        + lines("{n},01/15/24 10:0{n}:00 AM,{a},"),
        [COUNT, A],
        ["#", "Temp, °C"],
    ),
    "tabs and spaces": ("t a b\n" + lines("{t}\t{a} {b}"), [T, A, B], "t a b"),
    "commas and spaces": ("t a b\n" + lines("{t}, {a} {b}"), [T, A, B], "t a b"),
    "semicolons and commas": ("t;a;b\n" + lines("{t};{a}, {b}"), [T, A, B], "t a b"),
    "a separator for each line": (
        "t,a\n0,1.5\n0.1\t1.75\n0.2,2.25\n0.3 3.5\n0.4;4.25\n0.5,5.5\n",
        [T, A],
        "t a",
    ),
    "another separator in the names": ("t,a\n" + lines("{t}\t{a}"), [T, A], "t a"),
    "rows shorter than the names": ("t,a,note\n" + lines("{t},{a}"), [T, A], "t a"),
    "a calculation beside": (
        "t,a,,,\n" + beside(lines("{t},{a},,").split(), ",\nslope,8.1\noffset,1.1\n,\n,\n,"),
        [T, A],
        "t a",
    ),
    "error bars": ("a;error\n" + lines("{a};±{t}", True), [A, T], "a error"),
}


@pytest.mark.parametrize("name", FILES)
def test_it_reads_with_no_arguments(name):
    text, columns, names = FILES[name]
    table = read_table(text).select_dtypes("number")
    np.testing.assert_equal(table.to_numpy().T.tolist(), columns)
    assert names is None or list(table) == (names.split() if isinstance(names, str) else names)


@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("Keysight", {"x-axis": "second", "1": "Volt", "2": "Volt"}),
        ("Arduino, readings", {"Humidity": "%", "Temp": "°C"}),
        ("Arduino, stuck units", {"t": "ms", "U": "V"}),
    ],
)
def test_units_are_kept(name, units):
    assert read_table(FILES[name][0]).attrs["units"] == units


def test_settings_beside_the_data_are_kept():
    assert read_table(FILES["Rigol"][0]).attrs["skipped"] == ["Start Increment", "-3.0e-03 5.0e-06"]
    assert "Record Length 6" in read_table(FILES["Tektronix, settings beside"][0]).attrs["skipped"]
