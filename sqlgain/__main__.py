from sqlgain.cli import main

main()
